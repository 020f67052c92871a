class RaahError(Exception):
    """A failure whose message tells a user its cause. The API answers with it, and a command prints it."""

    code = "invalid"
    status = 400
