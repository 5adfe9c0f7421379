"""Invented clients, fixed wording and judgement questions, in English and Chinese."""
