"""A standing rule, in a person's own words. Every desk has them."""

from datetime import date
from typing import Any, ClassVar

from core.evidence.digests import digest
from core.evidence.findings import Finding, Source, recorded
from core.evidence.records import Body, Record, Standing
from core.evidence.report import Basis, Report

PROMOTED = "the promotion of Hindsight's observation"  # how the source of such a rule begins


class Rule(Body):
    kind: ClassVar[str] = "rules"
    standing: ClassVar[Standing] = Standing.STATEMENT

    desk: str
    text: str
    since: date | None = None  # none: from the day that it was recorded
    meaning: dict[str, Any] | None = None  # the typed checks, at a desk that enforces its rules

    def natural_key(self) -> str:
        words = " ".join(self.text.casefold().split())
        return f"{self.desk}-{digest(words, 8)}"

    def account(self) -> str:
        return self.text

    def labels(self) -> set[str]:
        return {f"desk:{self.desk}"}

    def happened_at(self) -> date | None:
        return self.since


def standing_rule(rule: Record[Rule], section: str) -> Finding:
    """A rule that a desk shows and cannot check."""
    return Finding(
        "standing_rule", f"{rule.body.text} (Not checked by code.)", Basis.RECORDED, [recorded(rule)], section
    )


def rules_in(report: Report) -> list[Source]:
    """Rule 7: what goes to the model first."""
    return [Source.of(item) for item in report.evidence if item.record and item.record.kind == Rule.kind]
