"""Choose where the model runs, without importing torch where there can be no GPU."""

import ctypes.util
import os
import platform
from pathlib import Path

from data.errors import ModelError

DEVICES = ("cuda", "mps", "cpu")


def best_device() -> str:
    wanted = os.environ.get("COUNSELSCOPE_DEVICE", "").lower()
    if wanted == "cpu" or (not wanted and not _may_have_gpu()):
        return "cpu"
    import torch

    usable = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if wanted and not usable.get(wanted):
        raise ModelError(
            "COUNSELSCOPE_DEVICE is {wanted}, which torch cannot use here. Unset it, or choose from {choices}.",
            wanted=wanted,
            choices=", ".join(device for device in DEVICES if usable.get(device, True)),
        )
    return wanted or next((device for device, works in usable.items() if works), "cpu")


def _may_have_gpu() -> bool:
    if platform.system() == "Darwin":
        return platform.machine() == "arm64"
    if platform.system() == "Windows":
        return ctypes.util.find_library("nvcuda") is not None
    # NVIDIA, AMD, and either of them under WSL.
    return any(Path("/dev", name).exists() for name in ("nvidiactl", "kfd", "dxg"))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
