"""One case answered with memory and without, and what differed."""

from pydantic import BaseModel

from core.evidence.report import Claim, Report, Work


class Difference(BaseModel):
    verdict_changed: bool
    verdict: dict[str, str]
    only_on: list[Claim]
    only_off: list[Claim]
    shared_claims: int
    work: dict[str, Work]
    seconds: float  # how much longer the answer took with memory


class Comparison(BaseModel):
    on: Report
    off: Report
    diff: Difference

    @classmethod
    def of(cls, on: Report, off: Report) -> "Comparison":
        only_on = _lacking(on, off)
        diff = Difference(
            verdict_changed=on.verdict != off.verdict,
            verdict={"on": on.verdict, "off": off.verdict},
            only_on=only_on,
            only_off=_lacking(off, on),
            shared_claims=len(on.claims) - len(only_on),
            work={"on": on.work, "off": off.work},
            seconds=round(on.work.seconds - off.work.seconds, 3),
        )
        return cls(on=on, off=off, diff=diff)


def _lacking(report: Report, other: Report) -> list[Claim]:
    there = {(claim.code, claim.text) for claim in other.claims}
    return [claim for claim in report.claims if (claim.code, claim.text) not in there]
