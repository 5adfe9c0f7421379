"""Serve a session's sound, in ranges, to a browser whose viewer may see that session."""

import asyncio
import hashlib
import re
import threading
from pathlib import Path
from typing import Any

import streamlit as st
from cachetools import TTLCache
from starlette.requests import HTTPConnection
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from components import sign_in
from data.errors import AccessDenied, UserError
from data.store.opening import open_store
from workflows.access import LONGEST_SIGN_IN_HOURS, Viewer, admitted
from workflows.listening import sound_of
from workflows.workspace import Workspace, local_user

_PATH = re.compile(r"/sound/([0-9a-f]{16})$")
_SIGN_IN_COOKIE = "_streamlit_user"
_HEADERS = {"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin"}
# Streamlit tells only a page who is signed in. So a page notes that, under its browser's cookie.
_claims: TTLCache[bytes, dict[str, Any]] = TTLCache(10_000, LONGEST_SIGN_IN_HOURS * 3600)
_noting = threading.Lock()


def sound_address(key: str) -> str | None:
    """Relative to the page. It is of no use to anyone else."""
    if not (path := sound_of(sign_in.workspace(), key)):
        return None
    if sign_in.is_configured() and (cookie := st.context.cookies.get(_SIGN_IN_COOKIE)):
        with _noting:
            _claims[_digest(cookie)] = st.user.to_dict()
    return f"sound/{key}?{path.stat().st_mtime_ns}"


class SoundRoute:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not (asked := _PATH.search(scope["path"])):
            return await self._app(scope, receive, send)
        cookie = HTTPConnection(scope).cookies.get(_SIGN_IN_COOKIE, "")
        response: Response = PlainTextResponse("There is no such sound for you.", 404, _HEADERS)
        if path := await asyncio.to_thread(_permitted, asked[1], cookie):
            response = FileResponse(path, headers=_HEADERS, media_type="audio/mpeg")
        return await response(scope, receive, send)


def _permitted(key: str, cookie: str) -> Path | None:
    """Asked anew for every range, so that access which is taken away ends at once."""
    try:
        own = Workspace(open_store(), _viewer(cookie))
        if path := sound_of(own, key):
            own.record("listened", [key])
    except UserError:
        return None
    return path


def _viewer(cookie: str) -> Viewer:
    if not sign_in.is_configured():
        return Viewer(local_user())
    with _noting:
        claims = _claims.get(_digest(cookie))
    if claims is None:
        raise AccessDenied("Sign in to go on.")
    return admitted(claims, open_store().clinic)


def _digest(cookie: str) -> bytes:
    return hashlib.sha256(cookie.encode()).digest()
