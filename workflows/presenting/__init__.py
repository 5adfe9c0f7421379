"""A session as sentences and HTML, for its page and for its report alike."""
