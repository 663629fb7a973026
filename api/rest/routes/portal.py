"""The portal's files."""

from rowcast.api.portal import pages

handlers = [pages.show_page, pages.show_asset]
