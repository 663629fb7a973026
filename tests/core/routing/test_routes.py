import sys
from types import SimpleNamespace

from rowcast.core.routing.routes import Aliases, StoreRoutes


def test_routes_take_bounded_memory_however_many_topics_and_types_there_are():
    routes, aliases = StoreRoutes([]), Aliases([])
    blocks_before = sys.getallocatedblocks()
    for number in range(100_000):
        event = SimpleNamespace(
            type=f"a.b{number}", bus_topic=f"topic.{number}", table=None, alias_of=None, is_public=False
        )
        assert routes.candidates(event) == aliases.candidates(event.type) == []
    assert sys.getallocatedblocks() - blocks_before < 30_000
