"""What day it is. A replay answers each past case on the day that it arose."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime

from core.errors import BadInput

_DAY: ContextVar[date | None] = ContextVar("day", default=None)


def today() -> date:
    return _DAY.get() or datetime.now().astimezone().date()


def happened_on(day: date | None) -> date:
    """The day that a person gives for what happened, or today."""
    if day and day > today():
        raise BadInput(f"{day} is in the future. Record only what has happened.")
    return day or today()


@contextmanager
def as_of(day: date) -> Iterator[None]:
    token = _DAY.set(day)
    try:
        yield
    finally:
        _DAY.reset(token)
