"""`python -m bmvos_ros` is the `bmvos` command."""

import sys

from bmvos_ros.cli.main import main

sys.exit(main())
