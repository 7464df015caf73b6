"""What day it is. A replay answers each past case on the day that it arose."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, date, datetime, timedelta

from core.errors import BadInput

_DAY: ContextVar[date | None] = ContextVar("day", default=None)
_BACK: ContextVar[timedelta] = ContextVar("back", default=timedelta())


def today() -> date:
    return _DAY.get() or datetime.now().astimezone().date()


def now() -> datetime:
    return datetime.now(UTC) - _BACK.get()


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


@contextmanager
def backdated(day: date) -> Iterator[None]:
    """For the demo's invented past: what is stored bears that day too."""
    token = _BACK.set(datetime.now().astimezone().date() - day)
    try:
        with as_of(day):
            yield
    finally:
        _BACK.reset(token)
