"""From a recording to timed words, each with its speaker."""
