"""The check for arguments that Paddle refuses with an AssertionError."""


def insist(condition: object, message: str) -> None:
    """An `assert` that `python -O` keeps."""
    if not condition:
        raise AssertionError(message)
