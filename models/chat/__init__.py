"""Language models that write words: an embedded one, or one behind a server."""
