"""pydantic's complaints, as faults in the user's input."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from core.errors import BadInput

M = TypeVar("M", bound=BaseModel)


def validation_faults(error: ValidationError) -> list[tuple[str | None, str]]:
    """Each fault's field, where it has one, and its cause."""
    return [
        (str(fault["loc"][0]) if fault["loc"] else None, fault["msg"].removeprefix("Value error, "))
        for fault in error.errors()
    ]


@contextmanager
def validating() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults = [f"{name}: {fault}" if name else fault for name, fault in validation_faults(error)]
        raise BadInput("; ".join(faults) + ".") from None


def validated(kind: type[M], fields: Mapping[str, Any]) -> M:
    with validating():
        return kind.model_validate(fields)
