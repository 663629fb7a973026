import os
import secrets

from psycopg.conninfo import conninfo_to_dict

SECRET_KEY = secrets.token_hex()
ALLOWED_HOSTS = ["testserver"]
ROOT_URLCONF = "shop.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions", "shop"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "shop.middleware.rowcast_actor",
]

_connection = conninfo_to_dict(os.environ["ROWCAST_DATABASE_URL"])
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _connection.pop("dbname"),
        "OPTIONS": _connection,
        # Middleware sees a view's exception only as a response, so this is what rolls its writes back.
        "ATOMIC_REQUESTS": True,
    }
}
