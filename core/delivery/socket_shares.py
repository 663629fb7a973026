"""How a worker shares its sockets among stores."""

# Once this many are in use, a subscriber gets a second socket only after its endpoint has answered. Otherwise
# a thousand dead endpoints would open, and time out, thousands of connections at once.
SOCKETS_WITHOUT_AN_ANSWER = 400


def may_open_socket(*, total: int, in_use: int, by_store: int, by_subscriber: int) -> bool:
    """Whether an attempt may start. Busy stores must leave sockets free, so they can't shut out quiet ones.

    A store that is using no socket may take the last one. Otherwise a share of all sockets must stay free: a
    quarter if this subscriber is using none, and else up to half, rising with the number that its store uses.
    """
    if not by_store:
        return in_use < total
    reserve = 0.5 - 0.25 / by_store if by_subscriber else 0.25
    return total - in_use > total * reserve
