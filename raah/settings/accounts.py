"""Signing in, which django-allauth carries out. docs/teams.md describes the RAAH_OIDC settings."""

from django.core.exceptions import ImproperlyConfigured

from raah.settings.environment import env

AUTH_USER_MODEL = "projects.User"
ACCOUNT_APPS = [
    "dashboards.accounts",
    "dashboards.manage",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]
ACCOUNT_MIDDLEWARE = ["allauth.account.middleware.AccountMiddleware"]
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "sites"
LOGOUT_REDIRECT_URL = "account_login"
PASSWORD_RESET_TIMEOUT = 24 * 3600

ACCOUNT_ADAPTER = "dashboards.accounts.adapters.AccountAdapter"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_RATE_LIMITS = {
    "login_failed": "20/5m/ip,5/5m/key",
    "reset_password": "20/h/ip,3/h/key",
    "share_password": "10/5m/ip,100/5m/key",
}
# Attempts are counted in the database, which every process shares. A full cache would forget counts, so it is large.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "raah_cache",
        "KEY_FUNCTION": "raah.projects.cache.hidden_key",
        "OPTIONS": {"MAX_ENTRIES": 1_000_000},
    }
}

MFA_TOTP_ISSUER = "Raah"
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = True

RAAH_OIDC_NAME: str = env.str("RAAH_OIDC_NAME", "") or "single sign-on"
RAAH_OIDC_ISSUER: str = env.str("RAAH_OIDC_ISSUER", "")
_client_id = env.str("RAAH_OIDC_CLIENT_ID", "")
if RAAH_OIDC_ISSUER and not _client_id:
    raise ImproperlyConfigured("RAAH_OIDC_ISSUER is set, so RAAH_OIDC_CLIENT_ID is needed too")
_provider = {
    "provider_id": "oidc",
    "name": RAAH_OIDC_NAME,
    "client_id": _client_id,
    "secret": env.str("RAAH_OIDC_CLIENT_SECRET", ""),
    "settings": {"server_url": RAAH_OIDC_ISSUER.rstrip("/"), "oauth_pkce_enabled": True},
}
SOCIALACCOUNT_ADAPTER = "dashboards.accounts.oidc.OidcAdapter"
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider] if RAAH_OIDC_ISSUER else []}}
