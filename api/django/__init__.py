"""Rowcast as a Django app. See docs/django.md.

Django imports this before any model is loaded, and in every web process, so nothing here may import a model,
the server or the worker at the top of a module.
"""

from rowcast.api.django.app import DjangoApp
from rowcast.api.django.declarations import alias, expose, track
from rowcast.api.django.history import HistoryAdminMixin
from rowcast.api.django.middleware import RowcastMiddleware
from rowcast.api.django.portal import portal_link
from rowcast.api.django.testing import HarnessMixin
from rowcast.api.framework.attribution import acting_as

__all__ = [
    "DjangoApp",
    "HarnessMixin",
    "HistoryAdminMixin",
    "RowcastMiddleware",
    "acting_as",
    "alias",
    "expose",
    "portal_link",
    "track",
]
