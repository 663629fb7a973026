from django.contrib.auth.decorators import login_required
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache

from rowcast.api.django import portal_link
from shop.models import Shop


@never_cache
@login_required
def webhooks(request, shop_id):
    """Sends a shop's owner to the portal, where they manage that shop's webhooks."""
    shop = get_object_or_404(Shop, pk=shop_id, owner=request.user)
    return redirect(portal_link(shop.pk, actor=f"user:{request.user.pk}").url)
