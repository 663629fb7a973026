"""Operations on subscriptions and their deliveries."""
