"""The reviewer: a small network over the encoder's sentence vectors, for what a supervisor looks for."""
