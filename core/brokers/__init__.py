"""The rules that Kafka, NATS and Redis targets share."""
