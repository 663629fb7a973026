"""Places one order as Ada, and one as a visitor."""

from django.contrib.auth.models import User
from django.test import Client

ada, _ = User.objects.get_or_create(pk=42, username="Ada")
browser = Client()
browser.force_login(ada)
print(browser.post("/orders", {"total": "19.90", "card_token": "tok_123"}).json())
browser.logout()
print(browser.post("/orders", {"total": "5.00", "card_token": "tok_456"}).json())
