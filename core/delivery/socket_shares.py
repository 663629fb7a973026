"""How a worker shares its sockets among stores."""

# Once this many are in use, a subscriber gets a second socket only after its endpoint has answered. Otherwise
# a thousand dead endpoints would open, and time out, thousands of connections at once.
SOCKETS_WITHOUT_AN_ANSWER = 400


def may_open_socket(*, total: int, in_use: int, by_store: int, by_subscriber: int) -> bool:
    """The more sockets a store has, the more it must leave free, so busy stores can't shut out quiet ones.

    A store with none may take the last one. A subscriber with none must leave a quarter of them free, and
    any other up to half.
    """
    if not by_store:
        return in_use < total
    reserve = 0.5 - 0.25 / by_store if by_subscriber else 0.25
    return total - in_use > total * reserve
