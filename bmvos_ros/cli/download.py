"""Fetch the public encoders that models need, before a robot goes offline."""

import argparse

from bmvos_ros.network.catalogue import MODELS, find_weights


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"default: {', '.join(MODELS)}")


def run(arguments: argparse.Namespace) -> None:
    from bmvos_ros.network.weight_files import load_network

    for weights in [find_weights(model, None, {}) for model in arguments.models or MODELS]:
        load_network(weights)
        print(f"{weights.architecture} is ready")
