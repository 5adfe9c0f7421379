"""Shared Streamlit widgets, figures and the report."""
