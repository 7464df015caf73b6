"""Follows an erased record to the reports and records that the product made from it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import core
from core.engine.contract import load_desk
from core.engine.copies import Copy, Erasing, Json, Related, of_kind
from core.engine.kinds import DESK_OF, body_of
from core.evidence.beliefs import Review
from core.evidence.rules import PROMOTED, Rule
from core.evidence.telltales import Telltales, Vocabulary, folded
from core.ledger import erasing
from core.ledger.changes import Changes
from core.ledger.erasing import RecordText, Ref, ReportText


@dataclass
class Lineage:
    origins: set[str]  # the reports whose case it was recorded from, or was made from it
    citing: set[str]
    further: set[str] = field(
        default_factory=set
    )  # the reports that cite a copy, or relied on a belief that rests on it
    copies: dict[Ref, list[Copy]] = field(default_factory=lambda: defaultdict(list))

    def is_direct(self, report: str) -> bool:
        return report in self.origins or report in self.citing


@cache
def vocabulary() -> Vocabulary:
    """Every sentence that the product can write is in its own source."""
    files = (path for ending in ("py", "toml", "md") for path in Path(core.__file__).parent.rglob(f"*.{ending}"))
    return Vocabulary(f" {folded(' '.join(path.read_text('utf-8') for path in files))} ")


def desk_holding(text: RecordText) -> str:
    return DESK_OF.get(text.kind) or str(text.bodies[-1]["desk"])


def erasing_at(desk: str) -> Erasing:
    return load_desk(desk).erasing


def reports_named(text: RecordText) -> set[str]:
    return set(re.findall(r"\br-[0-9a-f]{10}\b", f"{text.key} {text.bodies} {text.notes[::2]}"))


def echoes(text: RecordText) -> set[Ref]:
    """Also those of its earlier revisions."""
    bodies = map(body_of(text.kind).model_validate, text.bodies)
    return {(echo.body.kind, echo.key) for body in bodies for echo in body.echoes(text.key, "")}


def own_words(saved: ReportText, telltales: Telltales) -> set[str]:
    """Those that its case brought itself."""
    carried = erasing_at(saved.desk).carried
    quoted = [item["quote"] for item in saved.report["evidence"] if item["basis"] == "input"]
    return telltales.found_in([_apart_from(saved.case, carried), quoted])


def follow(
    changes: Changes,
    gone: Sequence[RecordText],
    held: Mapping[Ref, RecordText],
    related: Related,
    found: Lineage,
    telltales: Telltales,
) -> None:
    """Completes `found`. `held` are the records that are left."""
    desk = desk_holding(gone[0])
    hooks = [erasing_at(name) for name in {DESK_OF.get(kind, desk) for kind, _ in held}]  # a triage may cite a fix
    from_the_case = {kind: fields for hook in hooks for kind, fields in hook.from_the_case.items()}
    from_precedents = {kind: fields for hook in hooks for kind, fields in hook.from_precedents.items()}
    if is_its_case := related.is_its_case:
        found.origins |= {saved.id for saved in erasing.report_texts(changes, desk=desk) if is_its_case(saved.case)}
    if went_by_it := related.went_by_it:
        found.citing |= {saved.id for saved in erasing.report_texts(changes, desk=desk) if went_by_it(saved.case)}
    found.citing |= erasing.citing(changes, [(text.kind, text.key) for text in gone])
    found.citing |= erasing.naming_as_near(changes, desk, {gone[0].key})
    kinds = {*from_the_case, *from_precedents}
    named = {ref: reports_named(text) for ref, text in held.items() if text.kind in kinds}

    def recorded_from(reports: set[str], fields: Mapping[str, Sequence[str]], twin: bool = False) -> list[Copy]:
        return [Copy(ref, fields[ref[0]], twin) for ref, ids in named.items() if ref[0] in fields and ids & reports]

    new = [*related.copies, *_made_from_beliefs(gone[0], held), *recorded_from(found.origins, from_the_case, True)]
    new += recorded_from(found.citing - found.origins, from_precedents)
    while new := [copy for copy in new if copy.ref in held and _shares_words(copy, held[copy.ref], telltales)]:
        for copy in new:
            found.copies[copy.ref].append(copy)
        refs = {ref for copy in new for ref in (copy.ref, *echoes(held[copy.ref]))}
        reached = erasing.citing(changes, refs) - found.origins - found.citing - found.further
        found.further |= reached
        new = recorded_from(reached, from_precedents)


def distinctive(telltales: Telltales, held: Mapping[Ref, RecordText], copies: Mapping[Ref, list[Copy]]) -> Telltales:
    """Less those that some record holds in its own right."""
    echoed = {echo for ref in copies for echo in echoes(held[ref])}
    others: set[str] = set()
    for ref, text in held.items():
        if ref not in echoed:
            fields = {name for copy in copies.get(ref, ()) for name in copy.fields}
            others |= telltales.found_in([_apart_from(body, fields) for body in text.bodies])
    return telltales.less(others)


def to_take_out(copy: Copy, every: Telltales, rare: Telltales, own: Collection[str]) -> Telltales:
    if copy.twin:
        return replace(every, names=rare.names, words=rare.words)
    return (rare if copy.worded_by_us else replace(rare, names=frozenset(), words=frozenset())).less(own)


def _made_from_beliefs(erased: RecordText, held: Mapping[Ref, RecordText]) -> Iterator[Copy]:
    """A review quotes its belief, and so does the rule that pins it. A correction's rule is its review's reason.

    A rule that was promoted from an observation has Hindsight's words for the records behind it.
    """
    for rule_made in of_kind(held, Rule):
        if rule_made.notes[0].startswith(PROMOTED):
            yield Copy((rule_made.kind, rule_made.key), ["text"], worded_by_us=True)
    for review in of_kind(held, Review, desk=desk_holding(erased)):
        yield Copy((review.kind, review.key), ["text"], worded_by_us=True)
        for action, rule in {(body["action"], tuple(body["rule"])) for body in review.bodies if body.get("rule")}:
            if rule == (erased.kind, erased.key):
                yield Copy((review.kind, review.key), ["why"], twin=True)
            elif action == "pinned":
                yield Copy(rule, ["text", "meaning"], worded_by_us=True)


def _shares_words(copy: Copy, text: RecordText, telltales: Telltales) -> bool:
    values = [body.get(name) for body in text.bodies for name in copy.fields]
    values += [why.partition(": ")[2] for why in text.reasons] if copy.twin else []
    return bool(telltales.found_in(values)) or any(key in values for key in telltales.keys)


def _apart_from(body: Json, fields: Collection[str]) -> Json:
    return {name: value for name, value in body.items() if name not in fields}
