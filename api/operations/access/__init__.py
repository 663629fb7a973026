"""Operations on stores, tokens and logins."""
