"""What all messages have in common."""

import re
from typing import Annotated

from msgspec import Meta, Struct

Name = Annotated[str, Meta(max_length=200)]
Number = Annotated[int, Meta(ge=0, lt=2**53)]


def _tag(class_name: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", class_name).lower()


class Message(Struct, frozen=True, kw_only=True, tag=_tag, tag_field="type"):
    """A map whose `type` is the class's name in snake case. Unknown fields are ignored."""

    @property
    def type(self) -> str:
        """The name of this kind of message on the wire, such as `show_game`."""
        return str(self.__struct_config__.tag)
