"""OpenVINO with its usage statistics switched off. Import it from here, and nowhere else."""

import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino as ov

__all__ = ["ov"]
