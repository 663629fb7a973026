from decimal import Decimal

from django.contrib.auth.models import User
from django.test import TransactionTestCase

from rowcast.api.django import HarnessMixin
from shop.models import Customer, DailyRevenue, Order, Shop


class PaymentTests(HarnessMixin, TransactionTestCase):
    def setUp(self):
        super().setUp()
        shop = Shop.objects.create(name="Teas", owner=User.objects.create_user("seller"))
        self.customer = Customer.objects.create(shop=shop, name="Buyer")
        Order.objects.create(shop=shop, customer=self.customer, total="48.50", card_token="tok_1")
        Order.objects.update(status="paid")

    def test_a_payment_earns_points_and_revenue(self):
        self.assertNotIn("card_token", self.rowcast.one("order.paid").data)
        self.assertEqual(Customer.objects.get().points, 48)
        self.assertEqual(DailyRevenue.objects.get().amount, Decimal("48.50"))

    def test_a_refund_takes_them_back(self):
        Order.objects.update(status="refunded")
        self.rowcast.one("order.refunded")
        self.assertEqual(Customer.objects.get().points, 0)
        self.assertEqual(sum(DailyRevenue.objects.values_list("amount", flat=True)), 0)
