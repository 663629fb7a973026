from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html

from rowcast.api.django import HistoryAdminMixin
from shop.models import Customer, DailyRevenue, Line, Order, Shop


class LineInline(admin.TabularInline):
    model = Line
    extra = 0


@admin.register(Order)
class OrderAdmin(HistoryAdminMixin, admin.ModelAdmin):
    list_display = ("id", "shop", "customer", "status", "total")
    inlines = (LineInline,)


@admin.register(Customer)
class CustomerAdmin(HistoryAdminMixin, admin.ModelAdmin):
    list_display = ("name", "shop", "points")


@admin.register(Shop)
class ShopAdmin(admin.ModelAdmin):
    list_display = ("name", "owner", "webhooks")

    def webhooks(self, shop):
        return format_html('<a href="{}">Manage webhooks</a>', reverse("webhooks", args=[shop.pk]))


@admin.register(DailyRevenue)
class DailyRevenueAdmin(admin.ModelAdmin):
    list_display = ("day", "amount")
