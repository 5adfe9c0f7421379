"""Plotly figures: tables in, a figure out."""
