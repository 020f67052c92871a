"""Signing in."""

AUTH_USER_MODEL = "projects.User"
ACCOUNT_APPS: list[str] = []
ACCOUNT_MIDDLEWARE: list[str] = []
LOGIN_URL = "/account/login/"
