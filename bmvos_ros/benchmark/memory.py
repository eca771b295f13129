"""A process's peak memory. `getrusage` would count that of the process that started it."""

import re
from pathlib import Path


def peak_mb(pid: int | str = "self") -> float:
    """0 once the process has ended."""
    peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(peak[1]) * 1024 / 1e6 if peak else 0.0
