from django.conf import settings
from django.db import models


class Shop(models.Model):
    """A seller on the market. Each is a store in Rowcast, with webhooks of its own."""

    name = models.CharField(max_length=100)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)

    def __str__(self):
        return self.name


class Customer(models.Model):
    shop = models.ForeignKey(Shop, models.CASCADE)
    name = models.CharField(max_length=100)
    points = models.IntegerField(default=0)

    def __str__(self):
        return self.name


class Order(models.Model):
    Status = models.TextChoices("Status", [("NEW", "new"), ("PAID", "paid"), ("REFUNDED", "refunded")])

    shop = models.ForeignKey(Shop, models.CASCADE)
    customer = models.ForeignKey(Customer, models.CASCADE)
    status = models.CharField(max_length=10, choices=Status, default=Status.NEW)
    total = models.DecimalField(max_digits=10, decimal_places=2)
    note = models.TextField(blank=True)
    card_token = models.CharField(max_length=100, blank=True)

    def __str__(self):
        return f"Order {self.pk}"


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    product = models.CharField(max_length=100)
    quantity = models.PositiveIntegerField(default=1)

    def __str__(self):
        return f"{self.quantity} x {self.product}"


class DailyRevenue(models.Model):
    """Filled by the projection in events.py."""

    day = models.DateField(primary_key=True)
    amount = models.DecimalField(max_digits=14, decimal_places=2, default=0)

    def __str__(self):
        return str(self.day)
