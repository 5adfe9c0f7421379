"""The `counselscope` command."""
