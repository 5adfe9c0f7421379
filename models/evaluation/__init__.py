"""Measuring a labeler, and writing its model card."""
