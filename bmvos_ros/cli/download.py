"""Fetch the public models that this package uses, before a robot goes offline."""

import argparse
import importlib.util

from bmvos_ros.errors import InputError
from bmvos_ros.network.catalogue import CORRESPONDENCE, MODELS, find_weights

_PLAIN, _WITH_EXTRA = (*MODELS, CORRESPONDENCE), ("sam", "detector")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models",
        nargs="*",
        metavar="MODEL",
        help=f"default: {', '.join(_PLAIN)} and, with the prompts extra, {', '.join(_WITH_EXTRA)}",
    )


def run(arguments: argparse.Namespace) -> None:
    if unknown := set(arguments.models) - {*_PLAIN, *_WITH_EXTRA}:
        choices = ", ".join(_PLAIN + _WITH_EXTRA)
        raise InputError(f"unknown model {unknown.pop()!r}; choose from {choices}")

    from bmvos_ros.correspondence.detector import load_detector
    from bmvos_ros.correspondence.network import load_encoder
    from bmvos_ros.network.weight_files import load_network
    from bmvos_ros.prompts.outlining import load_sam

    loaders = {CORRESPONDENCE: load_encoder, "sam": load_sam, "detector": load_detector}
    has_extra = bool(importlib.util.find_spec("transformers"))
    for name in arguments.models or _PLAIN + _WITH_EXTRA * has_extra:
        if name in MODELS:
            load_network(find_weights(name, None, {}))
        else:
            loaders[name]("cpu")
        print(f"{name} is ready")
