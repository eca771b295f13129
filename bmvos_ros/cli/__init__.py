"""The `bmvos` command: one file per subcommand."""
