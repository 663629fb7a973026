"""The object on which an application declares its functions and projections."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from rowcast.core.errors import InvalidInput
from rowcast.core.events.bus_topics import check_bus_topic
from rowcast.core.events.topics import check_topics
from rowcast.core.filters import FilterSource, compile_filter
from rowcast.core.handlers.declarations import (
    Declarations,
    Function,
    Hook,
    Projection,
    as_topics,
    check_signature,
)

_LIMITS: dict[str, tuple[Any, str]] = {
    "name": (Annotated[str, Meta(pattern=r"^\w[\w.:-]{0,79}\Z")], "1 to 80 letters, digits, _ . : and -"),
    "store": (Annotated[str, Meta(pattern=r"^[^\x00-\x1f]{1,200}\Z")] | None, "a store's id"),
    "retries": (Annotated[int, Meta(ge=1, le=100)] | None, "1 to 100 attempts in all"),
    "timeout": (Annotated[float, Meta(ge=0.001, le=3600)], "seconds, from 0.001 to 3600"),
    "ordered": (bool, "True or False"),
    "concurrency": (Annotated[int, Meta(ge=1, le=1000)], "a whole number from 1 to 1000"),
    "rate_limit": (Annotated[float, Meta(ge=0.001, le=1_000_000)] | None, "calls a second, from 0.001"),
    "batch_size": (Annotated[int, Meta(ge=1, le=10_000)], "a whole number from 1 to 10000"),
}


class App(Declarations):
    """Run it with `rowcast worker --app module:app`.

    `name` is the prefix of its functions' names, so that several applications can share a database.
    """

    _projections_need_connection = True

    def __init__(self, name: str = "app") -> None:
        _check(name=name)
        super().__init__(name)

    def on(
        self,
        topics: str | Sequence[str],
        *more_topics: str,
        filter: FilterSource | None = None,
        name: str | None = None,
        store: str | None = None,
        bus_topic: str | None = None,
        retries: int | None = None,
        timeout: float = 30,
        ordered: bool = False,
        concurrency: int = 8,
        rate_limit: float | None = None,
    ) -> Callable[[Hook], Hook]:
        """Calls `function(event)` or `function(event, connection)` for each matching event, at least once.

        Runs are stored under `name`, which defaults to the function's. `retries` includes the first attempt.
        """
        patterns = as_topics(topics, *more_topics)
        check_topics(patterns)
        compile_filter(filter)
        if bus_topic is not None:
            check_bus_topic(bus_topic, "bus_topic")
        options = _check(
            store=store,
            retries=retries,
            timeout=timeout,
            ordered=ordered,
            concurrency=concurrency,
            rate_limit=rate_limit,
        )

        def declare(call: Hook) -> Hook:
            own_name = getattr(call, "__name__", "") if name is None else name
            _check(name=own_name)
            full_name = f"{self.name}.{own_name}"
            if full_name in self.functions:
                raise InvalidInput(
                    f"There are two functions named {own_name}. Give one a name=.", field="name"
                )
            self.functions[full_name] = Function(
                name=full_name, call=call, topics=patterns, filter=filter, bus_topic=bus_topic, **options
            )
            return call

        return declare

    def projection(
        self,
        name: str,
        topics: str | Sequence[str],
        *more_topics: str,
        store: str | None = None,
        batch_size: int = 500,
        timeout: float = 60,
    ) -> Callable[[Callable[..., Any]], Projection]:
        """Calls `function(events, connection)` with batches in id order, from the start of the log.

        The connection's transaction also moves the checkpoint, so each event takes effect exactly once.
        """
        patterns = as_topics(topics, *more_topics)
        check_topics(patterns)
        options = _check(name=name, store=store, batch_size=batch_size, timeout=timeout)

        def declare(call: Callable[..., Any]) -> Projection:
            if name in self.projections:
                raise InvalidInput(f"There are two projections named {name}.", field="name")
            self.projections[name] = Projection(
                call=call, topics=patterns, needs_connection=self._projections_need_connection, **options
            )
            return self.projections[name]

        return declare

    def on_error(self, hook: Hook) -> Hook:
        """Calls `hook(error, event)` for each failure of this app's handlers, as for an error tracker.

        For a projection the event is the first of its batch, and None if its reset hook failed.
        """
        check_signature(hook, "(error, event)", 2)
        self.error_hooks.append(hook)
        return hook


def _check(**options: Any) -> dict[str, Any]:
    for option, value in options.items():
        shape, takes = _LIMITS[option]
        try:
            msgspec.convert(value, shape)
        except msgspec.ValidationError:
            raise InvalidInput(f"{option} takes {takes}, not {value!r}.", field=option) from None
    return options
