cmake_minimum_required(VERSION 3.20)
project(bmvos_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Keypoint.msg
  msg/KeypointArray.msg
  msg/KeypointPrompt.msg
  msg/Prompt.msg
  msg/TrackedObject.msg
  msg/TrackedObjectArray.msg
  srv/AddObjects.srv
  srv/FindObject.srv
  srv/RemoveObjects.srv
  srv/SetKeypoints.srv
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs)

# rosidl owns the Python package and its top __init__.py, so our modules are installed into it.
ament_get_python_install_dir(python_dir)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  bmvos_ros/*.py bmvos_ros/*.safetensors bmvos_ros/*.md)
list(REMOVE_ITEM sources bmvos_ros/__init__.py)
foreach(source IN LISTS sources)
  get_filename_component(folder ${source} DIRECTORY)
  install(FILES ${source} DESTINATION ${python_dir}/${folder})
endforeach()
install(DIRECTORY msg DESTINATION ${python_dir}/bmvos_ros/bags)

# Executables run the interpreter that built them, so `ros2 run` finds a virtual environment's
# packages from any shell.
function(install_executable name module)
  configure_file(cmake/executable.py.in bin/${name} @ONLY FILE_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/bin/${name} DESTINATION lib/${PROJECT_NAME})
endfunction()
install_executable(tracker bmvos_ros.ros.tracker)
install_executable(target bmvos_ros.ros.target)
install_executable(demo_camera bmvos_ros.ros.demo_camera)
install_executable(bmvos bmvos_ros.cli.main)
install(PROGRAMS examples/follow.py DESTINATION lib/${PROJECT_NAME})

install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
