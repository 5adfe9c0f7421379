"""How much memory a process holds."""

from pathlib import Path


def memory_of(pid: int, field: str = "VmHWM") -> float:
    """In GB: the peak, or with "VmRSS" the present. Linux only."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 2**20
