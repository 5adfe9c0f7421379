"""Measuring a labeler, and writing its model card."""

from data.released import forward_moved_modules

forward_moved_modules()
