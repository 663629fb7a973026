"""`rowcast demo`: the example shop, with customers, endpoints and a mail server played on loopback."""
