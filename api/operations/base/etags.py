"""ETags, which let a client edit an object only if nobody else has edited it since it was read."""

from functools import cached_property

from rowcast.api.operations.base.inputs import Output


class Tagged(Output, dict=True):
    """An answer with an ETag. That is not one of its fields, as REST sends it in a header."""

    @cached_property
    def etag(self) -> str:
        # Reached only if no ETag was assigned. Returning None would make `if_match=listed.etag` skip the
        # check.
        raise AttributeError("A list gives no ETags. Read the object by its id to get one.")


def make_etag(object_id: str, edit_count: int) -> str:
    return f'"{object_id}.{edit_count}"'


def matches(if_match: str, etag: str) -> bool:
    """Whether an `If-Match` value, which is `*` or a list of ETags, admits this one.

    A weak ETag counts too, because a proxy that compresses an answer marks its ETag as weak.
    """
    given = {each.strip().removeprefix("W/").strip('"') for each in if_match.split(",")}
    return bool(given & {"*", etag.strip('"')})
