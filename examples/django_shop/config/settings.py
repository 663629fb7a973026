"""Settings for trying the shop on your own machine."""

import os

from psycopg.conninfo import conninfo_to_dict

DEBUG = True
SECRET_KEY = "for-this-example-only"
ROOT_URLCONF = "config.urls"
STATIC_URL = "static/"
LOGIN_URL = "admin:login"
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rowcast.api.django",
    "shop",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "rowcast.api.django.RowcastMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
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

_connection = conninfo_to_dict(os.environ.get("DATABASE_URL", "postgresql:///shop"))
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _connection.pop("dbname"),
        "OPTIONS": _connection,
    }
}

ROWCAST_BRAND = "Market"
ROWCAST_PUBLIC_URL = os.environ.get("ROWCAST_PUBLIC_URL", "http://127.0.0.1:8400")
# Lets a shop's webhooks go to this machine. Leave it out in production.
ROWCAST_PORTAL_ALLOW_TARGETS = ["127.0.0.1"]
