"""The networks, as pure torch functions of explicit state, and their weight files."""
