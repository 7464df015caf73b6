"""A belief as a manager sees it: what the desk derives, with the manager's own review laid over it."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any, NamedTuple, Self

from core.evidence.beliefs import Belief, Review, Status
from core.evidence.records import Record
from core.evidence.wording import joined

_OLD = "Its evidence is old, but the desk goes by it until a manager retires it."


class Cited(NamedTuple):
    day: date | None
    supports: bool
    kind: str
    key: str


@dataclass(frozen=True)
class ReviewedBelief:
    id: str
    desk: str
    text: str
    status: Status
    cited: tuple[Cited, ...]  # oldest first, each record once
    rule: str
    effect: str
    acts_alone: bool
    followed: bool
    last_recorded: datetime | None  # when the newest of its records was stored or changed
    review: Review | None = None

    @classmethod
    def of(cls, belief: Belief) -> Self:
        """A record on both sides counts against."""
        both = [*(_cited(r, True) for r in belief.support), *(_cited(r, False) for r in belief.against)]
        sides = {(item.kind, item.key): item for item in both}
        cited = tuple(sorted(sides.values(), key=lambda item: (item.day or date.min, item.key)))
        return cls(
            belief.id,
            belief.desk,
            belief.text,
            belief.status,
            cited,
            belief.rule or belief.text,
            joined(belief.effect, _OLD if belief.status == "stale" and belief.followed else ""),
            belief.acts_alone,
            belief.followed,
            max((record.recorded_at for record in (*belief.support, *belief.against)), default=None),
        )

    def reviewed(self, review: Review | None) -> Self:
        if not (review and review.sets_aside):
            return replace(self, review=review)
        status: Status = "retired" if review.action == "retired" else "superseded"
        if self.status == "superseded" and self.acts_alone:  # a policy acts in its place, which no review stops
            return replace(self, review=review, status=status)
        effect = f"The desk no longer goes by it: a manager {review.action} it on {review.on}. {review.why}".strip()
        return replace(self, review=review, status=status, effect=effect, acts_alone=False, followed=False)

    @property
    def support(self) -> list[str]:
        return [item.key for item in self.cited if item.supports]

    @property
    def against(self) -> list[str]:
        return [item.key for item in self.cited if not item.supports]

    @property
    def first_seen(self) -> date | None:
        return next((item.day for item in self.cited if item.day), None)

    @property
    def last_seen(self) -> date | None:
        return self.cited[-1].day if self.cited else None

    @property
    def is_set_aside(self) -> bool:
        return bool(self.review and self.review.sets_aside)

    @property
    def needs(self) -> list[str]:
        """Why a manager should look at it, the most pressing first."""
        if self.is_set_aside or self.status in ("stale", "superseded"):
            return ["acts alone"] if self.acts_alone else []
        review = self.review
        reasons = {
            "acts alone": self.acts_alone,
            "contested": self.status == "contested",
            "changed": review is not None and (review.text, review.status) != (self.text, self.status),
            "new": review is None,
        }
        return [reason for reason, applies in reasons.items() if applies]

    def to_json(self) -> dict[str, Any]:
        names = (
            "id",
            "desk",
            "text",
            "status",
            "support",
            "against",
            "first_seen",
            "last_seen",
            "effect",
            "acts_alone",
            "followed",
            "needs",
            "review",
        )
        return {name: getattr(self, name) for name in names}


def _cited(record: Record[Any], supports: bool) -> Cited:
    return Cited(record.body.outcome_at() or record.body.happened_at(), supports, record.body.kind, record.key)
