"""pydantic's complaints, as faults in the user's input."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from core.errors import BadInput
from core.evidence.wording import capital, field_words

M = TypeVar("M", bound=BaseModel)
# By how pydantic's name for a fault starts.
_FAULTS = {
    "missing": "cannot be blank",
    "string_type": "must be text",
    "string_too_short": "is too short",
    "string_too_long": "may have at most {max_length} characters",
    "too_long": "may have at most {max_length} entries",
    "too_short": "needs at least {min_length} entries",
    "int_": "must be a whole number",
    "decimal_": "must be a number, such as 1234.50",
    "float_": "must be a number, such as 1234.50",
    "finite_": "must be a number, such as 1234.50",
    "bool_": "must be yes or no",
    "datetime_": "must be a date and a time, such as 2026-03-31T14:30",
    "date_": "must be a date, such as 2026-03-31",
    "time_": "must be a time, such as 14:30",
    "literal_": "must be {expected}",
    "greater_than_equal": "cannot be less than {ge}",
    "greater_than": "must be more than {gt}",
    "less_than_equal": "cannot be more than {le}",
    "less_than": "must be less than {lt}",
    "list_": "must be a list",
    "extra_": "is not a known field",
    "json_": "is not valid JSON",
    "tuple_": "must be a list",
}


def requirement(fault: ErrorDetails) -> str:
    """What the field fell short of, as the rest of a sentence about it."""
    context = fault.get("ctx", {})
    if fault["input"] is None or (fault["type"].endswith("too_short") and context["min_length"] == 1):
        return _FAULTS["missing"]
    words = next((words for start, words in _FAULTS.items() if fault["type"].startswith(start)), "cannot hold that")
    return words.format_map(context)


def _cause(fault: ErrorDetails) -> str:
    ours = fault["type"] == "value_error"
    return fault["msg"].removeprefix("Value error, ") if ours else f"this {requirement(fault)}"


def validation_faults(error: ValidationError) -> list[tuple[str | None, str]]:
    """Each fault's field, where it has one, and its cause."""
    return [(str(fault["loc"][0]) if fault["loc"] else None, _cause(fault)) for fault in error.errors()]


def _sentence(name: str | None, cause: str, labels: Mapping[str, str] | None) -> str:
    if name:
        label = (labels or {}).get(name) or field_words(name)
        cause = f"{label} {cause.removeprefix('this ')}" if cause.startswith("this ") else f"{label}: {cause}"
    return f"{capital(cause)}."


@contextmanager
def validating(labels: Mapping[str, str] | None = None) -> Iterator[None]:
    """`labels` are what a form calls the fields, where that is not their names."""
    try:
        yield
    except ValidationError as error:
        raise BadInput(" ".join(_sentence(name, cause, labels) for name, cause in validation_faults(error))) from None


def validated(kind: type[M], fields: Mapping[str, Any], labels: Mapping[str, str] | None = None) -> M:
    with validating(labels):
        return kind.model_validate(fields)
