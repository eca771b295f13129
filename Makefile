PYTHON ?= python3
VENV := $(CURDIR)/.venv

# Use the sourced ROS 2 distribution if there is one, else Jazzy wheels from PyPI.
ifdef ROS_DISTRO
VENV_FLAGS := --system-site-packages
# Its compiled packages, such as SciPy, would fail under a newer NumPy.
PINS := numpy==$(shell $(PYTHON) -c 'import numpy; print(numpy.__version__)')
else
ROS_WHEELS := -r cmake/ros_wheels/requirements.txt
CMAKE_FLAGS := -DCMAKE_PROJECT_INCLUDE="$(CURDIR)/cmake/ros_wheels/wheelfix.cmake"
endif
export AMENT_PREFIX_PATH := $(VENV)$(if $(AMENT_PREFIX_PATH),:$(AMENT_PREFIX_PATH))

.PHONY: demo test ros lint gpu

demo: .venv/.library
	.venv/bin/python -m bmvos_ros demo --out runs/demo --overwrite

# ARGS go to pytest. Two workers only, since tests start nodes and trainers of their own.
test: ros lint
	. .venv/share/bmvos_ros/local_setup.sh && \
		.venv/bin/python -m pytest -p xdist -n 2 --dist loadfile $(ARGS)

# The tests that need CUDA, then the timings. ARGS go to `bmvos benchmark`.
gpu: .venv/.everything$(ROS_DISTRO)
	.venv/bin/python -m pytest test -k cuda
	.venv/bin/python -m bmvos_ros benchmark $(ARGS) --device cuda --only 'python *'

lint: .venv/.everything$(ROS_DISTRO)
	.venv/bin/python -m ruff check .
	.venv/bin/python -m ruff format --check .
	.venv/bin/python -m mypy

ros: export PATH := $(VENV)/bin:$(PATH)
ros: .venv/.everything$(ROS_DISTRO)
	cmake -S . -B build/ros -G Ninja -Wno-dev --log-level=WARNING $(CMAKE_FLAGS) \
		-DCMAKE_PREFIX_PATH="$(VENV)" -DCMAKE_INSTALL_PREFIX="$(VENV)" \
		-DPython3_EXECUTABLE="$(VENV)/bin/python" -DAMENT_CMAKE_SYMLINK_INSTALL=ON
	cd build/ros && cmake --build . && cmake --install . > install.log

.venv/.library: pyproject.toml
	test -x .venv/bin/pip || $(PYTHON) -m venv $(VENV_FLAGS) .venv
	.venv/bin/python -m pip install -e . $(PINS)
	touch .venv/COLCON_IGNORE $@

.venv/.everything$(ROS_DISTRO): .venv/.library cmake/ros_wheels/requirements.txt
	$(if $(VENV_FLAGS),$(PYTHON) -m venv $(VENV_FLAGS) .venv)
	.venv/bin/python -m pip install -e ".[train,export,dev]" $(PINS) $(ROS_WHEELS)
	touch $@
