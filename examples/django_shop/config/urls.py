from django.contrib import admin
from django.urls import path
from shop import views

urlpatterns = [
    path("admin/", admin.site.urls),
    path("shops/<int:shop_id>/webhooks/", views.webhooks, name="webhooks"),
]
