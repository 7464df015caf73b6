"""Earlier investigations, and the order of checks that they suggest. Their fields count, and never their words."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from statistics import median

from core.desks.metric.reading.importers import CAUSE_SYNONYMS
from core.desks.metric.records import Investigation, direction_of, pattern_of, signed_slug
from core.desks.metric.rules import beliefs
from core.desks.metric.rules.checks import CHECKS, MEASURED
from core.desks.metric.rules.study import Study
from core.evidence.beliefs import Belief, Review
from core.evidence.records import Record, slug
from core.evidence.rules import Rule

_MOST = 12
_OTHER_METRIC = 0.8  # the similarity from which an investigation of another metric counts
_KIN_WEIGHT = 0.5  # and how much, against one of this metric
_PRIOR = 0.1  # so that causes never seen are still ordered by their cost
_RULED_OUT = 0.5  # against having been the cause; most checks are ruled out most of the time
_EVERY_CHECK = "*"
_OVERHEAD = 0.05  # seconds; below this, one check is as cheap as another


@dataclass(frozen=True)
class Precedent:
    record: Record[Investigation]
    likeness: float


@dataclass
class Guidance:
    precedents: list[Precedent] = field(default_factory=list)
    order: list[str] = field(default_factory=list)  # empty: nothing to go by, so every check runs
    beliefs: list[Belief] = field(default_factory=list)
    set_aside: list[Record[Review]] = field(default_factory=list)
    rules: list[Record[Rule]] = field(default_factory=list)
    applied: dict[str, str] = field(default_factory=dict)  # by a rule's key, what it did
    unreliable: list[Record[Investigation]] = field(default_factory=list)


@dataclass(frozen=True)
class PastInvestigations:
    """What the history holds that may bear on one question."""

    of_this_metric: Mapping[str, Record[Investigation]]  # by key
    recalled: Sequence[tuple[Record[Investigation], float]]  # each with its similarity
    unreliable: Sequence[Record[Investigation]]
    rules: Sequence[Record[Rule]]


def pattern_in(study: Study) -> str:
    return pattern_of(study.period.label if study.spans else "", direction_of(study.change))


def guidance_from(
    study: Study, past: PastInvestigations, set_aside: Callable[[str], Record[Review] | None]
) -> Guidance:
    """`set_aside` gives the review, if there is one, by which a manager set aside the belief with an id."""
    metric, direction, pattern, own = study.metric, direction_of(study.change), pattern_in(study), past.of_this_metric
    similarity = {record.key: round(score, 2) for record, score in past.recalled}
    recalled = [record for record, score in past.recalled if score >= _OTHER_METRIC and record.key not in own]
    kin = [record for record in recalled if _is_kin(record.body, metric.title)]

    def likeness(record: Record[Investigation]) -> float:
        """Up to 1: a quarter each for the metric, the kind of period, the segment and recall."""
        same = [True, record.body.pattern == pattern, signed_slug(record.body.where) == signed_slug(study.where)]
        alike = (sum(same) + similarity.get(record.key, 0)) / 4
        return alike if record.key in own else alike * _KIN_WEIGHT

    found = Guidance(rules=list(past.rules), unreliable=sorted(past.unreliable, key=_latest_first))
    for record in sorted([*own.values(), *kin], key=_latest_first):
        if record.body.direction not in (None, direction):
            continue
        if not (review := set_aside(beliefs.id_of(record.body))):
            found.precedents.append(Precedent(record, likeness(record)))
        elif review not in found.set_aside:
            found.set_aside.append(review)
    found.precedents = sorted(found.precedents, key=lambda precedent: -precedent.likeness)[:_MOST]
    relied_on = {beliefs.id_of(p.record.body) for p in found.precedents if p.record.body.pattern == pattern}
    found.beliefs = [belief for belief in beliefs.beliefs_from(own.values()) if belief.id in relied_on]

    first = _follow_rules(found, [metric.title, metric.formula], pattern)
    if (found.precedents or first) and _EVERY_CHECK not in first:
        found.order = list(dict.fromkeys([*first, *_ordered(found.precedents)]))
    return found


def _ordered(precedents: Sequence[Precedent]) -> list[str]:
    """The measured causes by their chance of being this one, over what each costs to check."""

    def promise(name: str) -> float:
        was = sum(p.likeness for p in precedents if p.record.body.cause == name)
        was_not = sum(p.likeness for p in precedents if name in p.record.body.ruled_out)
        return (was + _PRIOR) / (was + _RULED_OUT * was_not + 1) / sqrt(cost(name))

    def cost(name: str) -> float:
        timed = [p.record.body.seconds for p in precedents if all(check in p.record.body.seconds for check in MEASURED)]
        return median(seconds[name] for seconds in timed) + _OVERHEAD if timed else CHECKS[name].cost

    return sorted(MEASURED, key=lambda name: -promise(name))


def _is_kin(past: Investigation, title: str) -> bool:
    """`net revenue` may learn from `revenue`. That both fell in the same week and place is not enough."""
    shared = set(slug(past.metric).split("-")) & set(slug(title).split("-"))
    return bool(shared - {"of", "per", "count", "mean", "distinct"})


def _latest_first(record: Record[Investigation]) -> tuple[int, str]:
    return -record.body.confirmed_on.toordinal(), record.key


def _follow_rules(found: Guidance, names: Sequence[str], pattern: str) -> list[str]:
    """`Check pricing first for weekly drops in revenue`, and `Always run every check`. Others are only shown."""
    first = []
    for rule in found.rules:
        text = rule.body.text.casefold().rstrip(". ")
        text, _, scope = text.partition(" for ")
        if scope and scope not in (form.casefold() for name in names for form in (name, f"{pattern} in {name}")):
            continue
        if re.search(r"^(?:always )?run (?:every|all(?: the)?) checks?|^never skip", text):
            first.append(_EVERY_CHECK)
            found.applied[rule.key] = "No check was skipped"
        elif name := _check_put_first(text):
            first.append(name)
            found.applied[rule.key] = f"The check “{CHECKS[name].title}” was put first"
    return first


def _check_put_first(rule: str) -> str | None:
    if not (match := re.fullmatch(r"(?:always )?check (?:the )?(.+) first", rule)):
        return None
    spellings = {name: [name, CHECKS[name].title, *CAUSE_SYNONYMS[name].split(",")] for name in MEASURED}
    return next((name for name, known in spellings.items() if slug(match[1]) in map(slug, known)), None)
