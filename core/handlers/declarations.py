"""An application's functions and projections, checked when they are declared."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_args, get_origin

from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import RawEvent
from rowcast.core.filters import FilterSource
from rowcast.core.handlers.events import decoder_for

Hook = TypeVar("Hook", bound=Callable[..., Any])


@dataclass(kw_only=True)
class Handler:
    name: str
    call: Callable[..., Any]
    topics: list[str]
    store: str | None
    timeout: float
    decode: Callable[[RawEvent], Any] = field(init=False, repr=False)

    def read_annotation(self) -> None:
        """Sets `decode` from the annotation of the handler's first parameter.

        Call it after the handler's module has loaded, as the annotation may name a class further down.
        """
        try:
            parameter = next(iter(inspect.signature(self.call).parameters.values()))
            annotation = Any if parameter.annotation is parameter.empty else parameter.annotation
            if isinstance(annotation, str):
                # get_type_hints would also evaluate the connection's annotation, which often names a class
                # that is imported only for type checkers.
                annotation = eval(annotation, getattr(inspect.unwrap(self.call), "__globals__", {}))
            self.decode = decoder_for(self._event_annotation(annotation))
        except (NameError, TypeError) as error:
            raise InvalidInput(
                f"{self.name} asks for a type that events can't be decoded into: {error}"
            ) from None

    def _event_annotation(self, annotation: Any) -> Any:
        return annotation


@dataclass(kw_only=True)
class Function(Handler):
    filter: FilterSource | None
    bus_topic: str | None
    retries: int | None
    ordered: bool
    concurrency: int
    rate_limit: float | None = None

    def __post_init__(self) -> None:
        self.takes_connection = check_signature(self.call, "(event) or (event, connection)", 1, 2) == 2


@dataclass(kw_only=True)
class Projection(Handler):
    """What `@app.projection` gives. It can still be called like the function that it wraps."""

    batch_size: int
    reset_hook: Callable[..., Any] | None = None
    erase_hook: Callable[..., Any] | None = None
    # False where a framework's own connection is in the transaction, so that the parameter can be left out.
    needs_connection: bool = True

    def __post_init__(self) -> None:
        self._check(self.call, "events")

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.call(*arguments, **named)

    def reset(self, hook: Hook) -> Hook:
        """Registers `hook(connection)`, which empties what the projection has built, for a rebuild."""
        self._check(hook)
        self.reset_hook = hook
        return hook

    def erase(self, hook: Hook) -> Hook:
        """Registers `hook(event, connection)`, which gets each `<resource>.erased`, whatever the topics."""
        self._check(hook, "event")
        self.erase_hook = hook
        return hook

    @property
    def topics_read(self) -> list[str]:
        return [*self.topics, "*.erased"] if self.erase_hook else self.topics

    def goes_to_erase_hook(self, event_type: str) -> bool:
        return self.erase_hook is not None and event_type.endswith(".erased")

    def _check(self, call: Callable[..., Any], *parameters: str) -> None:
        forms = [(*parameters, "connection")] + ([] if self.needs_connection else [parameters])
        check_signature(call, " or ".join(f"({', '.join(form)})" for form in forms), *map(len, forms))

    def _event_annotation(self, annotation: Any) -> Any:
        if annotation in (Any, list):
            return Any
        origin = get_origin(annotation)
        if not (isinstance(origin, type) and issubclass(list, origin)):
            raise TypeError("a projection gets a list, such as list[Event[Order]]")
        return next(iter(get_args(annotation)), Any)


class Declarations:
    """What a worker needs of an App: its name, and its handlers by their names."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.functions: dict[str, Function] = {}
        self.projections: dict[str, Projection] = {}
        self.error_hooks: list[Callable[..., Any]] = []
        # The Apps whose handlers a worker runs for this one. There are several where it only gathers others.
        self.parts: Sequence[Declarations] = [self]


def check_signature(call: Callable[..., Any], expected: str, *counts: int) -> int:
    """Gives the first of `counts` that is a number of arguments that `call` accepts, or raises."""
    name = getattr(call, "__name__", "A handler")
    if inspect.isgeneratorfunction(call) or inspect.isasyncgenfunction(call):
        raise InvalidInput(
            f"{name} is a generator, so calling it would run none of it. Use return, not yield."
        )
    for count in counts:
        try:
            inspect.signature(call).bind(*range(count))
        except TypeError:
            continue
        return count
    raise InvalidInput(f"{name} must take {expected}.")


def as_topics(*given: str | Sequence[str]) -> list[str]:
    if any(map(callable, given)):
        raise InvalidInput('Name the topics, as in @app.on("order.paid").', field="topics")
    return [topic for each in given for topic in ([each] if isinstance(each, str) else each)]
