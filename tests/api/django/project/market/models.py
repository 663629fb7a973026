import uuid

from django.db import models


class Tag(models.Model):
    name = models.TextField(unique=True)


class Order(models.Model):
    shop = models.TextField(default="acme", db_column="Shop Id")
    status = models.TextField(default="new")
    total = models.IntegerField(default=0, db_column="amount")
    card = models.TextField(default="tok_1", db_column="cardRef")
    tags = models.ManyToManyField(Tag)


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)


class Place(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    shop = models.TextField(default="acme")
    name = models.TextField(default="")
    door_code = models.TextField(default="tok_2")


class Cafe(Place):
    seats = models.IntegerField(default=0)


class Counter(models.Model):
    value = models.IntegerField(default=0)
