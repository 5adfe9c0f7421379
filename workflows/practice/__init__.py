"""Practice with a simulated client, suggested replies, and the bench for chat models."""
