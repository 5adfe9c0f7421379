"""Choose where the model runs, without importing torch where there can be no GPU."""

import ctypes.util
import os
import platform
import sys
import warnings
from pathlib import Path

from data.errors import ModelError

DEVICES = ("cuda", "mps", "cpu")


def best_device() -> str:
    wanted = os.environ.get("COUNSELSCOPE_DEVICE", "").lower()
    if wanted == "cpu" or (not wanted and not _may_have_gpu()):
        return "cpu"
    import torch

    usable = {
        "cuda": torch.cuda.is_available() and _runs_on("cuda"),
        "mps": torch.backends.mps.is_available(),
    }
    if wanted and not usable.get(wanted):
        raise ModelError(
            "COUNSELSCOPE_DEVICE is {wanted}, which torch cannot use here. Unset it, or choose from {choices}.",
            wanted=wanted,
            choices=", ".join(device for device in DEVICES if usable.get(device, True)),
        )
    return wanted or next((device for device, works in usable.items() if works), "cpu")


def _runs_on(device: str) -> bool:
    """torch lists a card for which its build has no code, and fails only on using it."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(2, 2, dtype=torch.float16, device=device)
            return bool((ones @ ones + 1).sum().item() == 12)
    except RuntimeError:
        return False


def _may_have_gpu() -> bool:
    if platform.system() == "Darwin":
        return platform.machine() == "arm64"
    if platform.system() == "Windows":
        return ctypes.util.find_library("nvcuda") is not None
    # NVIDIA, AMD, and either of them under WSL.
    return any(Path("/dev", name).exists() for name in ("nvidiactl", "kfd", "dxg"))


def usable_cores() -> int:
    """Within the process's affinity, and a container's quota."""
    import joblib

    return int(joblib.cpu_count())


def limit_threads() -> None:
    """torch and the BLAS libraries size their pools by the host's cores, whatever the quota."""
    from threadpoolctl import ThreadpoolController

    cores = usable_cores()
    for pool in ThreadpoolController().lib_controllers:
        pool.set_num_threads(min(pool.num_threads, cores))
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(min(torch.get_num_threads(), cores))
