"""Django's settings. Raah's own start with RAAH_, and docs/settings.md describes them."""

import gc
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from raah.settings.accounts import *  # noqa: F403
from raah.settings.accounts import ACCOUNT_APPS, ACCOUNT_MIDDLEWARE
from raah.settings.environment import BUILT_DIR, DATA_DIR, env
from raah.settings.secret import stored_secret

# Hits and rows are many short-lived tuples, which the default collections would walk again and again.
gc.set_threshold(5000, 10, 10)

RAAH_DATA_DIR = DATA_DIR
RAAH_BUILT_DIR = BUILT_DIR
RAAH_URL: str = env.str("RAAH_URL", "").rstrip("/") or "http://127.0.0.1:8000"
RAAH_CLICKHOUSE_URL: str = env.str("RAAH_CLICKHOUSE_URL", "")
RAAH_REDIS_URL: str = env.str("RAAH_REDIS_URL", "")
RAAH_DATABASE_URL: str = env.str("RAAH_DATABASE_URL", "")
RAAH_GEOIP_CITY: str = env.str("RAAH_GEOIP_CITY", "")
RAAH_GEOIP_ASN: str = env.str("RAAH_GEOIP_ASN", "")
RAAH_GEOIP_DOWNLOAD: bool = env.bool("RAAH_GEOIP_DOWNLOAD", True)
RAAH_TRUSTED_PROXIES: list[str] = env.list(
    "RAAH_TRUSTED_PROXIES", default=["127.0.0.0/8", "::1", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"]
)
RAAH_CLIENT_IP_HEADER: str = env.str("RAAH_CLIENT_IP_HEADER", "")
RAAH_PROXY_SECRET: str = env.str("RAAH_PROXY_SECRET", "")
RAAH_ALLOW_PRIVATE_TARGETS: list[str] = env.list("RAAH_ALLOW_PRIVATE_TARGETS", default=[])
RAAH_ALERT_INTERVAL: float = env.float("RAAH_ALERT_INTERVAL", 15)
RAAH_QUERY_SECONDS: float = env.float("RAAH_QUERY_SECONDS", 30)
RAAH_QUERY_MEMORY_MB: int = env.int("RAAH_QUERY_MEMORY_MB", 0)
RAAH_BUFFER_MB: int = env.int("RAAH_BUFFER_MB", 2048)
RAAH_EMAIL_URL: str = env.str("RAAH_EMAIL_URL", "")
RAAH_METRICS_TOKEN: str = env.str("RAAH_METRICS_TOKEN", "")

_public = urlsplit(RAAH_URL)
if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
    raise ImproperlyConfigured(f"RAAH_URL must look like https://raah.example.com, with no path; it is {RAAH_URL}")

DEBUG = False
SECRET_KEY = env.str("RAAH_SECRET_KEY", "") or stored_secret(DATA_DIR / "secret.key")

# Links are built from RAAH_URL and never from the Host header, which a proxy may rewrite and a status page may own.
ALLOWED_HOSTS = ["*"]
CSRF_TRUSTED_ORIGINS = [RAAH_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
SESSION_COOKIE_NAME = "raah_session"
CSRF_COOKIE_NAME = "raah_csrf"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

INSTALLED_APPS = [
    "raah",
    "raah.projects",
    "raah.store",
    "raah.jobs",
    "raah.intake",
    "raah.stats",
    "raah.faults",
    "ingest",
    "ingest.imports",
    "dashboards",
    "alerts",
    *ACCOUNT_APPS,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "alerts.status.public.custom_domains",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    *ACCOUNT_MIDDLEWARE,
    "dashboards.navigation.carry_through_redirects",
]
ROOT_URLCONF = "raah.urls"
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, dict[str, Any]] = {
    "default": {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
    | (
        env.db_url_config(RAAH_DATABASE_URL)
        if RAAH_DATABASE_URL
        else {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "raah.sqlite3",
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"},
        }
    )
}
if "postgresql" in DATABASES["default"]["ENGINE"]:
    # A server that vanishes would otherwise hang threads for minutes.
    DATABASES["default"]["OPTIONS"] = {"connect_timeout": 5, "tcp_user_timeout": 15_000} | DATABASES["default"].get(
        "OPTIONS", {}
    )

TIME_ZONE = "UTC"
USE_I18N = False

_assets_version = BUILT_DIR / "version"
STATIC_URL = f"/static/{_assets_version.read_text() if _assets_version.exists() else 'unbuilt'}/"
STATICFILES_DIRS = [BUILT_DIR / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_ROOT = BUILT_DIR / "root"
WHITENOISE_MAX_AGE = 3600
WHITENOISE_MIMETYPES = {".ts": "text/plain"}
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/static/"

if RAAH_EMAIL_URL:
    globals().update(env.email_url_config(RAAH_EMAIL_URL))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("RAAH_EMAIL_FROM", f"Raah <raah@{_public.hostname}>")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["raah.projects.keys.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "raah.projects.api.error_response",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Raah API",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # A refused request's path may hold a token, and anyone can make one.
        "django.request": {"level": "ERROR"},
        "django.security": {"level": "CRITICAL"},
        **{name: {"level": env.str("RAAH_LOG_LEVEL", "INFO").upper()} for name in ("raah", "ingest", "alerts")},
    },
}
