"""The App that `manage.py rowcast` gives to `--app`. A worker's child processes start Django through it."""

import os

import django
from django.apps import apps

from rowcast.api.django.app import gathered_app

if not apps.ready:
    django.setup()

app = gathered_app(os.environ.get("ROWCAST_DJANGO_DATABASE", "default"))
