"""v1 shows ids with a prefix. It also takes them bare, as `webhook-id` and the other routes give them."""

WEBHOOK = "wh_"
DELIVERY = "del_"
EVENT = "evt_"
