"""The dashboard's entry point: sign-in, navigation and middleware."""

import streamlit as st
from starlette.middleware import Middleware

from components import address, charts, jobs, navigation, server, sidebar, sign_in
from components.messages import explained, on_unexpected_error, show_pending
from components.sound_route import SoundRoute
from data.logs import withhold_error_messages

withhold_error_messages()


def main() -> None:
    st.set_page_config(page_title="CounselScope", layout="wide", initial_sidebar_state=230)
    sidebar.follow_language()
    address.keep_selection()
    charts.begin_page()
    with explained():
        viewer = sign_in.viewer_or_none()
        page = navigation.current_page(viewer)
        sidebar.show(viewer)
        if viewer is None:
            sign_in.show_door()
            return
        show_pending()
        # Always there, so that the page's own elements keep their places.
        with st.container(key="corner", gap=None):
            jobs.show_in_corner(page.url_path)
        page.run()


# With a function here and not a script, Streamlit never serves `pages/` behind `main`'s back.
app = st.App(
    main,
    middleware=[Middleware(server.Guard), Middleware(SoundRoute)],
    lifespan=server.lifespan,
    on_script_error=on_unexpected_error,
)
