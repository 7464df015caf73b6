"""Where the desk copies words to: from an alert to its triage, and from a triage to the incident recorded after it."""

from collections.abc import Mapping

from core.desks.incident.records import Received, TeamFamily
from core.desks.incident.rules.postmortem import Postmortem
from core.desks.incident.rules.signature import signed
from core.engine.callers import Caller
from core.engine.copies import Copy, Erasing, Related, of_kind
from core.evidence.records import Body
from core.evidence.scrubbing import ERASED
from core.ledger.erasing import RecordText, Ref

_DERIVED = ("signature", "cause_words")


def _related(_caller: Caller, erased: RecordText, held: Mapping[Ref, RecordText]) -> Related:
    if erased.kind == Received.kind:
        reports = {body["report"] for body in erased.bodies} - {""}
        after = [one for id in reports for one in of_kind(held, Postmortem, report=id)]
        diagnosed = [Copy((one.kind, one.key), ["cause"]) for one in after]  # a diagnosis may quote the alert
        return Related(copies=diagnosed, is_its_case=lambda case: case.get("inbox") == erased.key)
    if erased.kind == TeamFamily.kind:
        families = [TeamFamily.model_validate(body) for body in erased.bodies]
        return Related(went_by_it=lambda case: any(family.is_in(str(case["alert"])) for family in families))
    repeats = of_kind(held, Postmortem, repeats=erased.key) if erased.kind == Postmortem.kind else []
    return Related(copies=[Copy((one.kind, one.key), ["repeats"]) for one in repeats])


def _tidy(body: Body) -> Body:
    """An erased cause or step is none, so that no plan offers it."""
    if not isinstance(body, Postmortem):
        return body
    left: dict[str, object] = {part: "" for part in ("cause", "repeats") if getattr(body, part) == ERASED}
    left |= {part: tuple(text for text in getattr(body, part) if text != ERASED) for part in ("symptoms", "logs")}
    left["actions"] = tuple(action for action in body.actions if action.text != ERASED)
    return signed(body.model_copy(update=left))


ERASING = Erasing(
    from_the_case={Postmortem.kind: ("title", "service", "symptoms", "logs", *_DERIVED), Received.kind: ("alert",)},
    from_precedents={Postmortem.kind: ("cause", "actions", "repeats", *_DERIVED)},
    related=_related,
    tidy=_tidy,
)
