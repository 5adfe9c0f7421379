"""The published figures that results are shown against."""
