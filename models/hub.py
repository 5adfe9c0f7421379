"""Download a file into the model hub's cache, going on from where an earlier try stopped.

The hub's own download starts afresh each time, and its Xet transfer reports progress from a
thread of its own. So the bytes come over plain HTTP, and the library only files them.
"""

import errno
import io
import os
import ssl
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from data.errors import ModelError
from data.i18n import t
from models.checksums import digest_of, stated_by

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Given the bytes that are here and the file's size.
Report = Callable[[int, int], None]
_SECONDS_TO_ANSWER = 30


class _Stopped(BaseException):
    """Carries what a report raised past the library's handlers, and past ours."""


def cache_folder() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def download(
    name: str, revision: str | None, file: str, checksum: str | None, report: Report
) -> Path:
    """No transcript is involved in the request. A failure's message names its cause."""

    def guarded(done: int, size: int) -> None:
        try:
            report(done, size)
        except Exception as error:
            raise _Stopped from error

    try:
        return _download(name, revision, file, checksum, guarded)
    except _Stopped as stop:
        raise stop.__cause__ or stop from None
    except ModelError:
        raise
    except Exception as error:  # The hub's client raises its HTTP library's errors as well.
        raise _explained(error) from error


def files_of(name: str, revision: str | None) -> list[str]:
    from huggingface_hub import model_info

    try:
        found = model_info(name, revision=revision, timeout=_SECONDS_TO_ANSWER)
    except Exception as error:
        raise _explained(error) from error
    return [file.rfilename for file in found.siblings or ()]


def _download(
    name: str, revision: str | None, file: str, checksum: str | None, report: Report
) -> Path:
    import huggingface_hub as hub
    from filelock import FileLock, Timeout
    from huggingface_hub.file_download import http_get, repo_folder_name
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    url = hub.hf_hub_url(name, file, revision=revision)
    stated = hub.get_hf_file_metadata(url, timeout=_SECONDS_TO_ANSWER)
    if (
        not (stated.etag and stated.size and stated.commit_hash)
        or Path(stated.etag).name != stated.etag
    ):
        raise ModelError(
            "{host} did not answer as a model hub does. Check HF_ENDPOINT and any proxy.",
            host=_host(),
        )
    size, checksum = stated.size, checksum or stated_by(stated.etag)
    blob = (
        cache_folder() / repo_folder_name(repo_id=name, repo_type="model") / "blobs" / stated.etag
    )
    blob.parent.mkdir(parents=True, exist_ok=True)
    partial = blob.with_name(f"{blob.name}.partial")
    lock = FileLock(blob.with_name(f"{blob.name}.lock"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            report(partial.stat().st_size if partial.exists() else 0, size)
    try:
        if not blob.exists():
            with partial.open("ab") as received:
                if received.tell() > size:
                    received.truncate(received.seek(0))
                report(received.tell(), size)
                http_get(
                    url,
                    received,
                    resume_size=received.tell(),
                    headers=build_hf_headers(),
                    expected_size=size,
                    tqdm_class=_bar(report, size),
                )
            if checksum and digest_of(partial) != checksum:
                partial.unlink()
                raise ModelError(
                    "{file} arrived damaged from {host}. Try again, or use another hub.",
                    file=file,
                    host=_host(),
                )
            partial.replace(blob)
        filed = Path(str(hub.hf_hub_download(name, file, revision=revision)))
        if not filed.is_symlink():
            blob.unlink(missing_ok=True)  # Where there are no links, the library made a copy.
        return filed
    finally:
        lock.release()


def _bar(report: Report, size: int) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0

        def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
            super().__init__(initial=initial, file=io.StringIO(), disable=False)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            report(int(self.n), size)

    return Bar


def _host() -> str:
    from urllib.parse import urlsplit

    from huggingface_hub import constants

    return urlsplit(constants.ENDPOINT).hostname or "HF_ENDPOINT"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _explained(error: Exception) -> ModelError:
    from huggingface_hub.errors import OfflineModeIsEnabled

    causes = list(_causes(error))
    numbers = {
        x.errno for x in causes if isinstance(x, OSError) and not isinstance(x, ssl.SSLError)
    }
    answers = (getattr(getattr(x, "response", None), "status_code", None) for x in causes)
    status = next(filter(None, answers), None)
    if numbers & {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}:
        message = t(
            "The disk that holds {folder} is full. Free some space, or set HF_HOME to a folder on another disk.",
            folder=cache_folder(),
        )
    elif numbers & {errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST}:
        message = t(
            "{folder} cannot be written. Set HF_HOME to a folder of your own.",
            folder=cache_folder(),
        )
    elif any(isinstance(x, ssl.SSLCertVerificationError) for x in causes):
        message = t(
            "The certificate of {host} is not trusted. If your network inspects traffic, set SSL_CERT_FILE to its certificate.",
            host=_host(),
        )
    elif any(isinstance(x, OfflineModeIsEnabled) for x in causes):
        message = t("Downloads are turned off by HF_HUB_OFFLINE.")
    elif status in (401, 403, 407):
        message = t(
            "{host} refused access (HTTP {status}). A firewall or a proxy may block it; HF_ENDPOINT names a mirror.",
            host=_host(),
            status=status,
        )
    elif status == 404:
        message = t(
            "{host} does not have it (HTTP 404). Check its name, and HF_ENDPOINT.", host=_host()
        )
    elif status:
        message = t(
            "{host} is busy or failing (HTTP {status}). Try again later.",
            host=_host(),
            status=status,
        )
    else:
        message = t(
            "There is no connection to {host}. Check the network; where it is blocked, as in China, set HF_ENDPOINT to a mirror.",
            host=_host(),
        )
    return ModelError("{message}", message=message)
