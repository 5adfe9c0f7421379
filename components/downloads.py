"""Downloads with no address: Streamlit's own download links work for anyone who has them."""

import base64
import secrets
from dataclasses import dataclass

import plotly.graph_objects as go
import streamlit as st

from components.figures.printing import for_print
from components.text import asset
from data.errors import InputError

_LARGEST = 120 * 2**20


def save_file(name: str, content: bytes) -> None:
    if len(content) > _LARGEST:
        raise InputError(
            "This is too large for the browser. Select fewer sessions, or use the command line."
        )
    _send(name=name, base64=base64.b64encode(content).decode())


@dataclass(frozen=True)
class Picture:
    figure: go.Figure
    title: str
    caption: list[str]


def pictures() -> dict[str, Picture]:
    """The charts on this page, by key."""
    return st.session_state.setdefault("pictures", {})


def save_picture(chart_key: str, kind: str) -> None:
    picture = pictures()[chart_key]
    _send(
        name=f"{chart_key}.{kind}",
        figure=for_print(picture.figure),
        title=picture.title,
        caption=picture.caption,
    )


def _send(**data: object) -> None:
    with st.container(key="saver"):
        st.components.v2.component("save", js=asset("save.js"))(
            data=data | {"id": secrets.token_hex(8)}
        )
