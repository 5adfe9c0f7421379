"""The labeler: inference, training, evaluation and the shipped weights."""
