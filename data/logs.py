"""Keep what was said out of every log. An error's message can quote its input; its place cannot."""

import logging
import sys
import threading
import traceback
from functools import cache
from typing import Any


def where_it_failed(error: BaseException | None) -> str:
    if error is None:
        return ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return (
        f"{frames}{type(error).__name__} (its message is withheld, as it could quote a transcript)"
    )


@cache
def withhold_error_messages() -> None:
    """For every logger in the process, other libraries' included."""
    make_record = logging.getLogRecordFactory()

    def without_messages(*args: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*args, **options)
        if record.exc_info:
            record.exc_text, record.exc_info = where_it_failed(record.exc_info[1]), None
        if isinstance(record.msg, BaseException):
            record.msg = type(record.msg).__name__
        if isinstance(record.args, tuple):
            record.args = tuple(
                type(x).__name__ if isinstance(x, BaseException) else x for x in record.args
            )
        return record

    logging.setLogRecordFactory(without_messages)
    sys.excepthook = lambda _kind, error, _trace: print(where_it_failed(error), file=sys.stderr)
    threading.excepthook = lambda failure: print(
        where_it_failed(failure.exc_value), file=sys.stderr
    )
