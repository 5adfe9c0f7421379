"""Transcripts as other tools save them: bytes, then lines, cues or rows, then who said what."""
