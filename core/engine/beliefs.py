"""What the desks believe, now or on a past day."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from core.engine.answers import reports
from core.engine.callers import Caller
from core.engine.configuration import thresholds
from core.engine.contract import load_desk
from core.engine.registry import listing
from core.engine.snapshots import became_known, kinds_read_by, learn, scratch
from core.errors import BadInput
from core.evidence import clock
from core.evidence.beliefs import Belief, Review
from core.evidence.printouts.markdown import as_markdown
from core.evidence.records import Body, Record
from core.evidence.reviewed import ReviewedBelief
from core.evidence.rules import Rule
from core.ledger.books import Books
from core.ledger.records import Records, Revision
from core.ledger.reports import BELIEFS, ReportLine
from core.memory.history import History

_STATUS_ORDER = ("established", "contested", "emerging", "stale", "superseded", "retired")
_DECISIONS = 200

# By workspace and desk: the state of the ledger that they were derived from, and the beliefs.
_derived: dict[tuple[str, str], tuple[object, list[ReviewedBelief]]] = {}


@dataclass(frozen=True)
class Moment:
    day: date | None
    what: str  # for, against, or what a manager did
    text: str
    kind: str
    key: str


@dataclass(frozen=True)
class OpenedBelief:
    belief: ReviewedBelief
    timeline: list[Moment]  # latest first
    decisions: list[ReportLine]  # that relied on it


def beliefs(caller: Caller, desk: str | None = None, on: date | None = None) -> list[ReviewedBelief]:
    """Of every desk that the caller may see, or of one. With `on`, as they stood at the end of that day."""
    if desk:
        caller.require("viewer", listing(desk).name)
    desks, workspace = [desk] if desk else caller.require_any("viewer"), caller.existing_workspace()
    if workspace is None:
        return []
    if on and on < clock.today():
        return [held for name in desks for held in _on(caller, name, on)]
    stored = Records(workspace)
    present, reviews = stored.count_kinds(), {record.key: record.body for record in stored.find(Review)}
    found: list[ReviewedBelief] = []
    for name in desks:
        listed = listing(name)
        if present.keys() & (kinds := {*listed.imports, *listed.other_kinds, *listed.shared_kinds}):
            state = stored.version([*kinds, Rule.kind, Review.kind]), workspace.thresholds(name), clock.today()
            known = _derived.get((workspace.id, name))
            if not known or known[0] != state:
                known = _derived[workspace.id, name] = state, list(map(ReviewedBelief.of, derive(caller, name)))
            found += _in_order([held.reviewed(reviews.get(held.id)) for held in known[1]])
    return found


def derive(caller: Caller, desk: str, supposing: Records | None = None) -> Sequence[Belief]:
    workspace = caller.existing_workspace()
    history = History(workspace, caller.services.memory, caller.waits, supposing)
    return load_desk(desk).beliefs(history, thresholds(caller, desk), Books(workspace))


def belief(caller: Caller, id: str, records: int = 100) -> OpenedBelief:
    """One belief, with its latest records, its reviews and the decisions that relied on it."""
    held = next((held for held in beliefs(caller, desk_named_in(id)) if held.id == id), None)
    if held is None:
        raise no_such_belief(id)
    stored = Records(caller.required_workspace())
    kinds = {kind.kind: kind for kind in kinds_read_by(held.desk)}
    timeline = [
        Moment(item.day, "for" if item.supports else "against", record.body.account(), item.kind, item.key)
        for item in held.cited[-records:]
        if (record := stored.get(kinds[item.kind], item.key))
    ]
    for revision in stored.revisions(Review.kind, id):
        review = Review.model_validate(revision.body)
        said = f"{revision.author} {review.action} it. {review.why}".strip()
        timeline.append(Moment(review.on, review.action, said, Review.kind, id))
    timeline.sort(key=lambda moment: moment.day or date.min)
    return OpenedBelief(held, timeline[::-1], reports(caller, citing=(BELIEFS, id), limit=_DECISIONS))


def desk_named_in(id: str) -> str:
    if "-" not in id:
        raise no_such_belief(id)
    return listing(id.rpartition("-")[0]).name


def no_such_belief(id: str) -> BadInput:
    return BadInput(f"There is no belief {id}.", "List them with: precedent beliefs")


def beliefs_digest(caller: Caller, desk: str | None = None, on: date | None = None) -> str:
    """The beliefs as Markdown."""
    held, workspace = beliefs(caller, desk, on), caller.existing_workspace()
    lines = [f"# Learned beliefs: {as_markdown(caller.workspace)}, {on or clock.today()}"]
    if workspace and workspace.is_invented:
        lines.append("This workspace holds invented data.")
    lines.append(f"Beliefs: {len(held)}. Those that need a manager: {sum(bool(item.needs) for item in held)}.")
    for name in dict.fromkeys(item.desk for item in held):
        lines += [f"## {listing(name).title}", "\n".join(_digested(item) for item in held if item.desk == name)]
    return "\n\n".join(lines) + "\n"


def _digested(held: ReviewedBelief) -> str:
    seen = f" Seen {held.first_seen} to {held.last_seen}." if held.first_seen else ""
    review = f" {held.review.action.capitalize()} on {held.review.on}." if held.review else ""
    counts = f"For: {len(held.support)}, against: {len(held.against)}."
    told = as_markdown(f"{held.text} {counts}{seen}{review} {held.effect}")
    return f"- **{held.status.capitalize()}.** {told} `{held.id}`"


def _in_order(found: list[ReviewedBelief]) -> list[ReviewedBelief]:
    return sorted(
        found, key=lambda held: (not held.acts_alone, _STATUS_ORDER.index(held.status), -len(held.cited), held.text)
    )


def _on(caller: Caller, desk: str, day: date) -> list[ReviewedBelief]:
    stored = Records(caller.required_workspace())
    listed, present = listing(desk), {*stored.count_kinds(), *stored.count_kinds(retracted=True)}
    if not present & {*listed.imports, *listed.other_kinds, *listed.shared_kinds}:
        return []
    with scratch(caller, desk, thresholds_of=day) as past, clock.as_of(day):
        learn(past, (record for kind in kinds_read_by(desk) for record in _as_they_stood(stored, kind, day)))
        reviews = {record.key: record.body for record in Records(past.required_workspace()).find(Review)}
        return _in_order([ReviewedBelief.of(found).reviewed(reviews.get(found.id)) for found in derive(past, desk)])


def _as_they_stood(stored: Records, kind: type[Body], day: date) -> Iterator[Record[Any]]:
    """A record that was in the ledger then counts as it read then. One imported since counts by its own dates."""
    earlier: dict[str, list[Revision]] = defaultdict(list)
    for revision in stored.revisions(kind.kind):
        if revision.recorded_at.astimezone().date() <= day:
            earlier[revision.key].append(revision)
    for record in [*stored.find(kind), *stored.find(kind, retracted=True)]:
        if revisions := earlier.get(record.key):
            actions = [r.action for r in revisions if r.action in ("retracted", "restored")]
            if actions[-1:] != ["retracted"]:
                yield replace(record, body=kind.model_validate(revisions[-1].body))
        elif not record.retracted:
            yield from [known.record for known in became_known(record) if known.day <= day][-1:]
