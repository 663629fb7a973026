import asyncio
from contextlib import suppress

from django.contrib import admin
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.db import IntegrityError, connections, transaction
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path
from market.models import Cafe, Line, Order

from rowcast.api import emit, set_actor
from rowcast.api.django import HistoryAdminMixin


@admin.register(Order)
class Audited(HistoryAdminMixin, admin.ModelAdmin):
    history_per_page = 3


@admin.register(Cafe)
class CafeAdmin(Audited):
    history_exclude = ("seats",)


def write(request, using, token):
    orders = Order.objects.using(using)
    with suppress(ZeroDivisionError), transaction.atomic(using):
        orders.create(status="rolled back")
        raise ZeroDivisionError
    with suppress(IntegrityError), transaction.atomic(using):
        orders.create(status=None)
    orders.bulk_create([Order(status="bulk")])
    orders.filter(status="bulk").update(status="100% updated")
    with connections[using].cursor() as cursor:
        cursor.executemany("update market_order set amount = %s where status = '100%% updated'", [[1]])
        cursor.execute("with gone as (delete from market_order returning 1) select count(*) from gone")
        (count,) = cursor.fetchone()
    emit(connections[using], "page.seen")
    return HttpResponse(str(count))


def awkward(request):
    connection = connections["default"]
    Order.objects.create(status="anonymous")
    login(request, User.objects.get(username="first"))
    Order.objects.create(status="logged in")
    with transaction.atomic():
        set_actor(connection, "robot:1")
        Order.objects.create(status="named")
    with connection.cursor() as cursor:
        cursor.execute("do $$ begin update market_order set amount = 1 where false; commit; end $$")
        cursor.execute("/* a comment */ vacuum (analyze) market_tag")
    try:
        Line.objects.create(order_id=0)
    except IntegrityError:
        return StreamingHttpResponse(Order.objects.create(status="streamed").status for _ in range(1))


def fail(request):
    Order.objects.create()
    raise ZeroDivisionError


async def write_async(request, using, label):
    for _ in range(2):
        await Order.objects.using(using).acreate(status=label)
        await asyncio.sleep(0)
    return HttpResponse()


urlpatterns = [
    path("admin/", admin.site.urls),
    path("write/<using>/<token>/", write),
    path("async/<using>/<label>/", write_async),
    path("awkward/", awkward),
    path("fail/", fail),
    path("read/", lambda request: HttpResponse(str(Order.objects.filter(pk__in=[1, 2]).count()))),
]
