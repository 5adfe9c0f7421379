"""What the web server does around the pages, however it was started."""

import asyncio
import logging
import os
import re
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from components import sign_in
from components.warming import warm_the_server
from data.addresses import is_loopback
from data.errors import InputError, UserError
from data.readers.draft import MAX_FILE_BYTES
from data.store.opening import open_store
from workflows.administration import apply_retention
from workflows.jobs import queues_here
from workflows.sign_in_settings import require_never_shared
from workflows.worker import Worker

NO_WORKER = "COUNSELSCOPE_NO_WORKER"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; media-src 'self' data:; font-src 'self' data:; style-src 'self' 'unsafe-inline'; "
        "script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; worker-src 'self' blob:; "
        "connect-src 'self' data: blob:; form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# Streamlit serves these to anyone. Downloads go through the page's own connection instead.
_CLOSED_PATHS = re.compile("(?<!/static)/media/|/_stcore/metrics")
_RETENTION_CHECK_SECONDS = 3600
# Otherwise an upload of over 1 MB passes through a temporary file, before any de-identification.
MultiPartParser.spool_max_size = 2 * MAX_FILE_BYTES


def check_address(address: str | None) -> None:
    if sign_in.load_settings():
        return
    require_never_shared(open_store().clinic)
    if not is_loopback(address):
        raise InputError(
            "Without sign-in, CounselScope listens on this machine only. "
            "Use the address 127.0.0.1, or set up sign-in as docs/deploying.md describes."
        )


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or _may_pass(HTTPConnection(scope)):
            await self._app(scope, receive, with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            refusal = "Refused. Without sign-in, CounselScope answers only at localhost."
            await PlainTextResponse(refusal, 403)(scope, receive, with_headers)


def _may_pass(request: HTTPConnection) -> bool:
    if _CLOSED_PATHS.search(request.scope["path"]):
        return False
    # The host's name matters too: a proxy, or a web page that rebinds its name, comes from loopback.
    peer = request.client.host if request.client else None
    return sign_in.is_configured() or (is_loopback(peer) and is_loopback(request.url.hostname))


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    try:
        check_address(st.get_option("server.address"))
    except UserError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(2)  # An exception here would be logged without its message.
    if st.get_option("browser.gatherUsageStats"):
        st.config.set_option("browser.gatherUsageStats", False)
    warm_the_server()
    expiry = asyncio.create_task(_expire_sessions())
    # With no worker for the shared queue, downloads and recordings are still this machine's own to do.
    worker = Worker(open_store(), queues_here() if os.environ.get(NO_WORKER) else ())
    worker.start()
    yield
    worker.stop()
    expiry.cancel()


async def _expire_sessions() -> None:
    while True:
        try:
            await asyncio.to_thread(lambda: apply_retention(open_store()))
        except UserError as error:
            logging.getLogger(__name__).warning("%s", str(error))
        await asyncio.sleep(_RETENTION_CHECK_SECONDS)
