"""A project with awkward models and several databases. test_django.py runs the tests in `cases` on it."""

import os

from psycopg.conninfo import conninfo_to_dict

SECRET_KEY = "for-tests"
ROOT_URLCONF = "urls"
STATIC_URL = "static/"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CONTRIB = ("admin", "auth", "contenttypes", "messages", "sessions")
INSTALLED_APPS = [*(f"django.contrib.{name}" for name in CONTRIB), "rowcast.api.django", "market", "ledger"]
# Tables without migrations are made more quickly, and must be tracked too.
MIGRATION_MODULES = dict.fromkeys(CONTRIB)
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "rowcast.api.django.RowcastMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": PROCESSORS},
    }
]
ROWCAST_RETRY_SCHEDULE = [3600, 3600]


def database(url, suffix="", options=(), **entry):
    parts = conninfo_to_dict(url)
    name = parts.pop("dbname") + suffix
    return {"ENGINE": "django.db.backends.postgresql", "NAME": name, "OPTIONS": parts | dict(options)} | entry


MIRROR = {"MIRROR": "default"}
DATABASES = {
    "default": database(os.environ["DATABASE_URL"]),
    "ledger": database(os.environ["DATABASE_URL"], "_ledger"),
    "pooled": database(os.environ["POOLER_URL"], TEST=MIRROR),
    "bound": database(os.environ["DATABASE_URL"], options={"server_side_binding": True}, TEST=MIRROR),
    "cache": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"},
}


class Router:
    def db_for_write(self, model, **hints):
        return "ledger" if model._meta.app_label == "ledger" else None

    db_for_read = db_for_write

    def allow_migrate(self, db, app_label, **hints):
        return db == ("ledger" if app_label == "ledger" else "default")


DATABASE_ROUTERS = [Router()]
