"""Operations on the whole installation."""
