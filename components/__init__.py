"""Shared Streamlit widgets, figures and the report."""

from data.released import forward_moved_modules

forward_moved_modules()
