"""Operations on flows, functions and projections."""
