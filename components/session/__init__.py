"""The parts of the Session page."""
