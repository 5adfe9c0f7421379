"""Fitting a labeler to labelled sessions."""
