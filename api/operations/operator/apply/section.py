"""What `apply` needs to know about one section of the file."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from rowcast.api.operations.base.context import Context

# An object's settings, by the names that the plan shows.
State = dict[str, Any]


class Section(ABC):
    name: ClassVar[str]
    noun: ClassVar[str]
    # The field that identifies an entry.
    key: ClassVar[str] = "name"
    # Whether an entry takes `store`. The context is then in that store.
    in_store: ClassVar[bool] = False
    prunable: ClassVar[bool] = True
    # Fields whose values the plan leaves out.
    hidden: ClassVar[frozenset[str]] = frozenset()

    @abstractmethod
    async def existing(self, context: Context) -> list[State]: ...

    @abstractmethod
    async def wanted(self, context: Context, fields: dict[str, Any]) -> State:
        """An entry, checked and with its defaults. Only the fields that `existing` also has are compared."""

    @abstractmethod
    async def save(self, context: Context, wanted: State, existing: State | None) -> None: ...

    async def delete(self, context: Context, existing: State) -> None:
        raise NotImplementedError("Only a prunable section is deleted.")
