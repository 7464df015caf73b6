"""A pitch, with whatever the analyst has corrected in its reading, and what a fund sets for itself."""

from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from core.engine.cases import ReadCase, Thresholds, typed_amount
from core.evidence.digests import digest
from core.evidence.redaction import MASK
from core.intake.amounts import read_currency
from core.intake.columns import fold
from core.intake.documents import Document

Stage = Literal["pre-seed", "seed", "series A", "series B", "later"]
STAGES: tuple[str, ...] = get_args(Stage)


def stage_named(typed: str) -> str | None:
    """`Series-A` and `series_a` are `series A`."""
    return next((stage for stage in STAGES if fold(stage) == fold(typed)), None)


def _listed(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _stages(value: Any) -> Any:
    return [stage_named(item) or item for item in _listed(value)] if isinstance(value, str) else value


def _currency(value: str) -> str:
    if code := read_currency(value):
        return code
    raise ValueError(f"“{value}” is not a currency. Use a code such as USD")


Cheque = Annotated[Annotated[Decimal, Field(gt=0)] | None, BeforeValidator(typed_amount)]


class Quotation(BaseModel):
    """What the model read, in words that were then found in the deck."""

    field: str
    whose: Literal["actual", "planned", "past", "other"]
    quote: str
    written: str  # the value, as the deck has it
    block: int  # its place among the document's blocks
    per: Literal["week", "month", "quarter", "year"] | None = None
    when: str = ""
    part: str = ""


class Pitch(ReadCase):
    desk: ClassVar[str] = "pitch"

    document: Document
    company: str | None = None
    subject: str | None = None  # what the company does
    stage: str | None = None
    corrections: dict[str, str] = {}  # a figure's name, and its value as typed; "none" drops it
    corrects: str | None = None  # the first report on this deck, where this is a recomputation
    quotations: tuple[Quotation, ...] = ()
    read_by_model: bool = False  # all of it

    def scope(self) -> str:
        """By its words, so that a deck saved again is the same. Unread pictures may be all that tells two apart."""
        pictures = self.document.digest if self.document.unread else ""
        return digest("\n".join([pictures, *(block.text for block in self.document.blocks)]), 32)

    def files(self) -> dict[str, bytes]:
        """A file that holds a secret is not kept."""
        document = self.document
        masked = any(MASK in block.text for block in document.blocks)
        return {document.digest: document.original} if document.original and not masked else {}


class PitchThresholds(Thresholds):
    """The mandate, and where each check draws the line."""

    stages: Annotated[list[Stage], BeforeValidator(_stages)] = Field(
        default=[], title="Stages we invest at", description="None chosen means any stage."
    )
    excluded_sectors: Annotated[list[str], BeforeValidator(_listed)] = Field(
        default=[], title="Excluded sectors", description="Words such as gambling, looked for in what the company does."
    )
    min_cheque: Cheque = Field(
        default=None, title="Smallest cheque", description="A round smaller than this is outside the mandate."
    )
    max_cheque: Cheque = Field(default=None, title="Largest cheque", description="Such as 750K or 1.5M.")
    currency: Annotated[str, AfterValidator(_currency)] = Field(default="USD", title="Currency of the cheques")
    min_round_share: float = Field(
        default=10, ge=0, le=100, title="Least share of a round, %",
        description="A round is outside the mandate if the largest cheque is less of it than this.",
    )  # fmt: skip
    min_runway_months: float = Field(default=18, ge=0, le=120, title="Least runway after the raise, months")
    min_ltv_cac: float = Field(default=3, ge=0, le=100, title="Least LTV/CAC")
    max_payback_months: float = Field(default=18, gt=0, le=120, title="Longest CAC payback, months")
    max_burn_multiple: float = Field(default=3, gt=0, le=100, title="Highest burn multiple")
    max_customer_share: float = Field(default=30, gt=0, le=100, title="Largest customer's share of revenue, %")
    tolerance: float = Field(
        default=2, ge=0, le=50, title="Tolerance, %",
        description="How far two figures may differ, on top of their own rounding.",
    )  # fmt: skip
    decline_at_flags: int = Field(default=4, ge=1, le=20, title="Flags that make a decline")
    min_words: int = Field(
        default=30, ge=0, le=1000, title="Fewest words to judge",
        description="A shorter pitch with fewer than two figures is too thin.",
    )  # fmt: skip

    @model_validator(mode="after")
    def _cheques_in_order(self) -> Self:
        if self.min_cheque and self.max_cheque and self.min_cheque > self.max_cheque:
            raise ValueError("the smallest cheque is above the largest")
        return self
