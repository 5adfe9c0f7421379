"""What a user does, for pages and commands alike."""
