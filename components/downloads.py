"""Downloads with no address: Streamlit's own download links work for anyone who has them."""

import base64
import secrets

import streamlit as st

from components.text import asset
from data.errors import InputError

_LARGEST = 120 * 2**20


def save_file(name: str, content: bytes) -> None:
    if len(content) > _LARGEST:
        raise InputError(
            "This is too large for the browser. Select fewer sessions, or use the command line."
        )
    _send(name=name, base64=base64.b64encode(content).decode())


def save_picture(chart_key: str, kind: str) -> None:
    _send(chart=chart_key, format=kind)


def _send(**data: str) -> None:
    with st.container(key="saver"):
        st.components.v2.component("save", js=asset("save.js"))(
            data=data | {"id": secrets.token_hex(8)}
        )
