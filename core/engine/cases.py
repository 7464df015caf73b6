"""What a desk is given, what a manager sets for it, and what its report adds to the shared fields."""

from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict

from core.evidence.readings import Confirmation
from core.evidence.records import Body
from core.evidence.report import Report
from core.intake.amounts import read_amount


class Case(BaseModel):
    model_config = ConfigDict(frozen=True)

    desk: ClassVar[str]
    verbatim: ClassVar[tuple[str, ...]] = ()  # the fields in which the engine masks no secrets


class ReadCase(Case):
    """A case whose facts are readings. Before its first read, the engine adds what people have confirmed of them."""

    confirmations: tuple[Confirmation, ...] = ()
    recomputes: str | None = None  # the report that this answer will replace, which is then no earlier case

    def scope(self) -> str:
        """A digest that names the material. Its confirmations and its files are kept under that name."""
        raise NotImplementedError

    def files(self) -> dict[str, bytes]:
        """By name, what is kept beside a saved report because its JSON cannot hold it."""
        return {}


class CaseRecord(Body):
    """A record of a case that has no report yet. The case's files are erased with it."""

    def read_case(self) -> ReadCase:
        raise NotImplementedError


class Thresholds(BaseModel):
    """The Settings page builds its form from each field's type, title and description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def typed_amount(value: Any) -> Any:
    """For a threshold that is money: `750K` and `10,000` will do, and blank is none."""
    if not isinstance(value, str):
        return value
    try:
        return read_amount(value.strip(), "point").value if value.strip() else None
    except ValueError:
        raise ValueError(f"“{value.strip()}” is not a clear amount. Write it like 1234.50 or 750K") from None


class Details(BaseModel):
    """A desk writes and reads `Report.details` only through its own subclass.

    The report itself holds them as JSON, which is what the ledger stores and what scripts read.
    """

    @classmethod
    def of(cls, report: Report) -> Self:
        return cls.model_validate(report.details)

    def as_json(self) -> dict[str, Any]:
        """A field that was never given is left out, such as the model's part where no model was asked."""
        return self.model_dump(mode="json", by_alias=True, include=self.model_fields_set)
