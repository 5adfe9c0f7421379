"""What a session is made of, and how it is read and stored."""
