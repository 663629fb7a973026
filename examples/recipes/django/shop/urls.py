from django.http import JsonResponse
from django.urls import path
from django.views.decorators.http import require_POST

from shop.models import Order


@require_POST
def place_order(request):
    order = Order.objects.create(total=request.POST["total"], card_token=request.POST["card_token"])
    return JsonResponse({"id": order.pk}, status=201)


urlpatterns = [path("orders", place_order)]
