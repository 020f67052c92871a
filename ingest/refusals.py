"""The reasons for which a whole request is refused."""

from raah.errors import RaahError


class InvalidBody(RaahError):
    code = "invalid_body"


class ForeignDomain(RaahError):
    code = "foreign_domain"
    status = 403

    def __init__(self, host: str) -> None:
        super().__init__(host)
        self.host = host

    def __str__(self) -> str:
        return f"The host {self.host} is not one of the project's domains or their subdomains."


class UnknownProject(RaahError):
    code = "unknown_project"
    status = 404


class MethodNotAllowed(RaahError):
    code = "method_not_allowed"
    status = 405


class TooLarge(RaahError):
    code = "too_large"
    status = 413


class RateLimited(RaahError):
    code = "rate_limited"
    status = 429


class ServerError(RaahError):
    code = "server_error"
    status = 500


class Unavailable(RaahError):
    code = "unavailable"
    status = 503
