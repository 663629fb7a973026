"""The dashboard, its login, and what its overview shows."""

from rowcast.api.dashboard import login, pages

handlers = [
    pages.show_page,
    pages.show_asset,
    login.show_login,
    login.log_in,
    login.log_out,
]
