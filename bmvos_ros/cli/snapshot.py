"""Save the first frame of a video or a bag, to paint its mask on."""

import argparse
from pathlib import Path

from bmvos_ros.cli.options import add_overwrite_option
from bmvos_ros.cli.sources import open_source
from bmvos_ros.errors import InputError
from bmvos_ros.files import check_replaceable, replacing
from bmvos_ros.media.encodings import decode_frame
from bmvos_ros.media.pictures import check_picture_name, write_picture
from bmvos_ros.stream.topics import COMPRESSED_IMAGE, IMAGE, CameraTopics


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, help="as for `track`")
    parser.add_argument("picture", type=Path, help="such as frame.png")
    parser.add_argument("--topic", default="", help="a bag's camera, when it has several")
    add_overwrite_option(parser)


def run(arguments: argparse.Namespace) -> None:
    check_picture_name(arguments.picture)
    check_replaceable([arguments.picture], arguments.overwrite, [arguments.source])
    with open_source(arguments.source, CameraTopics(arguments.topic), None) as source:
        _, _, image = next(
            source.events({source.recording.topics.image: (IMAGE, COMPRESSED_IMAGE)})
        )
    if image is None:
        raise InputError(f"the first frame of {arguments.source} is corrupt")
    with replacing(arguments.picture) as partial:
        write_picture(partial, decode_frame(image))
    print(arguments.picture)
