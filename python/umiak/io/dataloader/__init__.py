"""The parts of `io`, at the paths from which Paddle's clients import them."""
