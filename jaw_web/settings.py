"""Django's settings. Users configure the panel through the variables of docs/configuration.md."""

import hmac
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from jaw_web import environment, home, limits

JAW_HOME = environment.private_data_folder()
JAW_REDIS_URL = environment.text("JAW_REDIS_URL")
JAW_CLUSTER = bool(JAW_REDIS_URL)
JAW_HOST_NAME = "local"  # `jaw worker` replaces it with its own name
JAW_PUBLIC_URL = environment.origin("JAW_PUBLIC_URL")
JAW_MAX_RUNS = environment.number("JAW_MAX_RUNS", 8)
JAW_MAX_RUNS_PER_RUNTIME = environment.number("JAW_MAX_RUNS_PER_RUNTIME", 4)
JAW_KEEP_LOGS_DAYS = environment.number("JAW_KEEP_LOGS_DAYS", 14, minimum=0)
JAW_KEEP_BRANCHES_DAYS = environment.number("JAW_KEEP_BRANCHES_DAYS", 7, minimum=0)
JAW_INSTALL_STORE_MB = environment.number("JAW_INSTALL_STORE_MB", 5000, minimum=0)
JAW_MAX_PREVIEWS = environment.number("JAW_MAX_PREVIEWS", 4)
JAW_PREVIEW_MB = environment.number("JAW_PREVIEW_MB", 5000)
JAW_PREVIEW_START_SECONDS = environment.number("JAW_PREVIEW_START_SECONDS", 120)
JAW_PREVIEW_IDLE_SECONDS = environment.number("JAW_PREVIEW_IDLE_SECONDS", 900)
JAW_HOST_LOST_SECONDS = environment.number("JAW_HOST_LOST_SECONDS", 30)
JAW_SHARED_FOLDERS = environment.folders("JAW_SHARED_FOLDERS")
JAW_NOTIFY_URLS = environment.text("JAW_NOTIFY_URLS").split()
JAW_NOTIFY_LANGUAGE = environment.language("JAW_NOTIFY_LANGUAGE", ("en", "ko"))
JAW_GITHUB_SECONDS = environment.number("JAW_GITHUB_SECONDS", 30)
JAW_DEMO_SECONDS = environment.number("JAW_DEMO_SECONDS", 60, minimum=0)

if JAW_CLUSTER:
    for required in ("JAW_DATABASE_URL", "JAW_SECRET_KEY"):
        if not environment.text(required):
            raise ImproperlyConfigured(f"JAW_REDIS_URL turns on cluster mode, which also needs {required}. Set it.")

SECRET_KEY = environment.text("JAW_SECRET_KEY") or environment.stored_secret("secret-key")


def _derived(purpose: str) -> str:
    """A value on which all the processes of a cluster agree, since they share the secret key."""
    return hmac.new(SECRET_KEY.encode(), purpose.encode(), "sha256").hexdigest()


JAW_BOSS_TOKEN = environment.text("JAW_BOSS_TOKEN") or (
    _derived("boss token") if JAW_CLUSTER else environment.stored_secret(home.BOSS_TOKEN_FILE)
)

DEBUG = environment.text("JAW_DEBUG") == "1"
ROOT_URLCONF = "jaw_web.urls"
ASGI_APPLICATION = "jaw_web.asgi.application"

INSTALLED_APPS = [
    "jaw_web",  # first, so that its `runserver` is the one that runs
    "employees",
    "tasks_app",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
]

# For pages only: jaw_web.asgi sends token calls past all of it.
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "jaw_web.access.middleware.CallerMiddleware",
    "jaw_web.access.middleware.RefusalMiddleware",
]

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "tasks_app.pages.sidebar.context",
            ],
        },
    },
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]

DATABASES = {
    "default": {
        **(
            environment.postgresql_database("JAW_DATABASE_URL")
            if environment.text("JAW_DATABASE_URL")
            else environment.sqlite_database(JAW_HOME / "jaw.sqlite3")
        ),
        # Requests and Celery tasks run on long-lived threads, each of which keeps its connection.
        "CONN_MAX_AGE": None,
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHANNEL_LAYERS: dict[str, Any] = {}
if JAW_CLUSTER:
    CHANNEL_LAYERS["relay"] = {
        "BACKEND": "channels_redis.core.RedisChannelLayer",
        "CONFIG": {
            # The layer blocks on Redis for five seconds at a time, so the socket must wait longer than that.
            "hosts": [{"address": JAW_REDIS_URL, "socket_timeout": 15, "socket_connect_timeout": 2}],
            "prefix": "jaw",
            "capacity": 10_000,
            "group_expiry": 60,
        },
    }

# jaw_web.access.guard checks Host and Origin before Django sees a request, and unlike this setting it minds the port.
ALLOWED_HOSTS = ["*"]
CSRF_TRUSTED_ORIGINS = [JAW_PUBLIC_URL] if JAW_PUBLIC_URL else []
CSRF_FAILURE_VIEW = "jaw_web.access.views.csrf_failure"
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES

# Cookies ignore ports, so each panel's names differ from those of any other site on the same machine.
_COOKIE_SUFFIX = _derived("cookie names")[:8]
SESSION_COOKIE_NAME = f"jaw_session_{_COOKIE_SUFFIX}"
CSRF_COOKIE_NAME = f"jaw_csrf_{_COOKIE_SUFFIX}"
LANGUAGE_COOKIE_NAME = "jaw_language"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = JAW_PUBLIC_URL.startswith("https:")
SESSION_COOKIE_AGE = 30 * 24 * 3600
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ko", "한국어")]
LOCALE_PATHS = [_PACKAGE / "locale"]
TIME_ZONE = environment.time_zone()
USE_TZ = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "jaw_web.logs.SecretlessFormatter", "format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "INFO" if DEBUG else "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # A refusal is an answer, not an incident.
        "django.request": {"level": "ERROR"},
    },
}
