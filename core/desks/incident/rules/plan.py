"""The plan: what to do, what not to do, and whom to ask. Nothing in it is executed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from core.desks.incident.details import Part
from core.desks.incident.reading import terms
from core.desks.incident.rules.first_read import Clue, FirstRead
from core.desks.incident.rules.hypotheses import Hypothesis
from core.desks.incident.rules.lessons import ReviewedSteps
from core.desks.incident.rules.precedents import Precedents
from core.desks.incident.rules.steps import Step, gist, same_step
from core.desks.incident.rules.symptoms import symptom
from core.evidence.beliefs import Review
from core.evidence.findings import Source, quoted, recorded, working
from core.evidence.records import Record
from core.evidence.report import Basis
from core.evidence.rules import Rule
from core.evidence.wording import shorten

OTHER_TRIGGERS = 5  # shown; the rest are counted
MARK_LENGTH = 110  # characters of a signature's line in a sentence
_ASIDE = 90  # and of a cause or a line that is mentioned in passing
_STEPS, _SOURCES, _PEOPLE, _INCIDENTS = 8, 5, 4, 20  # the most of each; a plan is read at three in the morning
_COMPARED = 200  # steps under other triggers, which keeps a long history quick
_SAME_CONDITION = 0.6  # the share of a rule's "when ..." that a cause must have
_FORBIDS = re.compile(r"(?i)(?:^|[:,.;] )(?:never|do not|don['’]t|avoid|no one|nobody)\b|\bmust (?:not|never)\b")
_CONDITION = re.compile(r"(?i)\b(?:during|while|unless|before|after|without|when|if|between|until)\b([^,;]*)")
_REFERS = re.compile(r"(?i)(?:^|, )(?:always )?(?:ask|page|call|escalate|contact|notify|tell)\b")


@dataclass(frozen=True)
class Item:
    part: Part
    code: str
    text: str
    basis: Basis
    sources: Sequence[Source]
    step: str = ""  # the bare step, which the engineer marks afterwards
    incidents: tuple[str, ...] = ()


@dataclass
class Plan:
    items: list[Item] = field(default_factory=list)
    beliefs: list[str] = field(default_factory=list)
    set_aside: list[tuple[Record[Review], str]] = field(default_factory=list)  # each with what to tell the reader

    def texts(self, part: Part) -> list[str]:
        return [item.text for item in self.items if item.part == part]


def make_plan(read: FirstRead, precedents: Precedents, rules: list[Record[Rule]], reviewed: ReviewedSteps) -> Plan:
    plan = Plan()
    _Planner(plan, read, rules, reviewed).add(precedents)
    plan.items += _checks(read, confirmed=bool(precedents.same))
    plan.items += map(_rule, rules)
    plan.items += _people(precedents)
    return plan


def warning_code(step: Step) -> str:
    return "backfired" if step.backfired else "no_effect"


def tell_apart(group: Sequence[Hypothesis], read: FirstRead) -> str:
    """What would be in the logs if this were the trigger."""
    missing = dict.fromkeys(text for found in group[:3] for text in found.missing(read))
    return " or ".join(f"“{shorten(text, MARK_LENGTH)}”" for text in list(missing)[:2])


@dataclass
class _Planner:
    plan: Plan
    read: FirstRead
    rules: list[Record[Rule]]
    reviewed: ReviewedSteps

    def add(self, precedents: Precedents) -> None:
        own = [step for group in precedents.ours for step in self.reviewed.steps(found.past for found in group)]
        own.sort(key=lambda step: (-len(step.with_result("worse")), -len(step.with_result("worked")), -step.times))
        theirs = [(group, step) for group in precedents.others for step in self.reviewed.steps(f.past for f in group)]
        harmful = [step for _, step in theirs if step.backfired]
        # What did harm when this very line was logged is no advice, whatever the cause was called then.
        here = [step for group, step in theirs if step.backfired and any(found.signs for found in group)]
        failed = [step for step in own if not step.helps][:_COMPARED]
        failed += [step for step in here if any(mine.helps and same_step(step.gist, mine.gist) for mine in own)]
        for step in [s for s in own if s.helps and not any(same_step(s.gist, f.gist) for f in failed)][:_STEPS]:
            self._advise(step, next((other for other in harmful if same_step(other.gist, step.gist)), None))
        for step in failed[:_STEPS]:
            self._put("avoid", warning_code(step), f"{step.text}: {step.counts()}.", step)
        fresh = [(group, step) for group, step in theirs if not any(same_step(step.gist, mine.gist) for mine in own)]
        self._warn(fresh, open_question=not (precedents.same or self.read.trigger))
        for group, step in fresh:
            shown = any(group is other for other in precedents.others[:OTHER_TRIGGERS])
            if shown and step.helps and not any(binds for _, binds in self._against(step)):
                sign = f" Look for {signs}." if (signs := tell_apart(group, self.read)) else ""
                text = f"{step.text}: only if the cause is again “{group[0].past.cause}”. It {step.counts()}.{sign}"
                self._put("only_if", "only_if", text, step)
        for words, review in list(self.reviewed.obeyed.values())[:_STEPS]:
            text = f"A manager {review.body.action} the belief about “{words}”, so it is left out."
            self.plan.set_aside.append((review, text))

    def _advise(self, step: Step, harmful: Step | None) -> None:
        against = list(self._against(step))
        if rule := next((rule for rule, binds in against if binds), None):
            text = f"{step.text}: it {step.counts()}, but a team rule forbids it."
            self._put("avoid", "forbidden", text, step, recorded(rule))
            return
        text = f"{step.text}: {step.counts()}."
        if harmful:
            where = harmful.with_result("worse")[-1][0].name
            text += f" Under another trigger it backfired ({where}), so confirm this one first."
        allowing = [rule for rule in self.rules if not _FORBIDS.match(rule.body.text)]
        ruled = [rule for rule in allowing if step.gist.kind == gist(rule.body.text).kind == "rollback"]
        if ruled:
            text += " Do it as the team's rule says."
        if against:
            text += " A team rule limits when."
        self._put("do", "worked", text, step, *map(recorded, [*ruled, *(rule for rule, _ in against)]))

    def _warn(self, steps: list[tuple[list[Hypothesis], Step]], open_question: bool) -> None:
        """Harm under another trigger is always worth a warning, and no effect there only while ours is unknown."""
        warned: list[Step] = []
        for _, step in sorted(steps, key=lambda pair: not pair[1].backfired):
            worked_too = any(other.helps and same_step(other.gist, step.gist) for _, other in steps[:_COMPARED])
            known = any(same_step(step.gist, other.gist) for other in warned)
            if len(warned) < _STEPS and not known and (step.backfired or (open_question and not worked_too)):
                warned.append(step)
                cause = shorten(step.with_result("worse" if step.backfired else "no_effect")[-1][0].cause, _ASIDE)
                text = f"{step.text}: {step.counts()}. That was this symptom, with the cause “{cause}”."
                self._put("avoid", warning_code(step), text, step)

    def _against(self, step: Step) -> Iterator[tuple[Record[Rule], bool]]:
        """Each rule that forbids the step, and whether it does so outright, or for the cause that the step is for."""
        named = terms.terms(f"{step.text} {self.read.alert.service}")
        for rule in self.rules:
            if not (forbids := _FORBIDS.search(text := rule.body.text)):
                continue
            words = re.split(r"[;,]|\. ", _CONDITION.sub(",", text[forbids.end() :]))[0].strip()
            banned, commands = gist(words, self.read.alert.service), re.findall(r"`([^`]+)`", words)
            if commands:
                meant = any(command in step.text for command in commands)
            else:
                covers = all(banned) and banned.kind == step.gist.kind and banned.done_to <= named
                meant = covers or same_step(banned, step.gist)
            if meant:
                condition = _CONDITION.search(text)
                causes = terms.telling(" ".join(past.story.cause for past, _ in step.tries.values()))
                yield rule, not condition or terms.overlap(terms.telling(condition[1]), causes) > _SAME_CONDITION

    def _put(self, part: Part, code: str, text: str, step: Step, *more: Source) -> None:
        tries = sorted(step.tries.values(), key=lambda pair: pair[1].result == "worse")[::-1]
        sources = [recorded(past.record, action.quote or action.text) for past, action in tries[:_SOURCES]]
        keys = tuple(past.key for past, _ in tries[:_INCIDENTS])
        self.plan.items.append(Item(part, code, text, Basis.RECORDED, [*sources, *more], step.text, keys))
        self.plan.beliefs += self.reviewed.ids(step)


def _checks(read: FirstRead, confirmed: bool) -> Iterator[Item]:
    """They change nothing, so they are safe whatever the cause proves to be."""
    kinds: dict[str, Clue] = {}
    for clue in read.triggers:
        if clue is read.trigger or clue.trigger == "change" or not (read.trigger or confirmed):
            kinds.setdefault(clue.trigger, clue)
    for clue in list(kinds.values())[:3]:
        about = clue.frames[0].name if clue.frames else f"“{shorten(clue.message, _ASIDE)}”"
        for check in (f"{clue.family.checks[0]} ({about})", *clue.family.checks[1:]):
            yield Item("do", "first_check", check, Basis.COMPUTED, [quoted(clue.text, clue.where)])
    if read.trigger or confirmed:
        return
    checks = [check for name in read.symptoms[:2] for check in symptom(name).checks]
    if "change" not in kinds:
        checks.append("Check what changed just before the first error: a deploy, a setting, a flag or a scheduled job.")
    for check in dict.fromkeys(checks):
        yield Item(
            "do", "first_check", check, Basis.COMPUTED, [working(f"A usual first check for: {read.alert.title}")]
        )


def _rule(rule: Record[Rule]) -> Item:
    text = rule.body.text
    forbids = _FORBIDS.match(text) or (_FORBIDS.search(text) and "`" not in text)
    part: Part = "avoid" if forbids else "ask" if _REFERS.search(text) and "`" not in text else "do"
    return Item(part, "standing_rule", f"Team rule: {text}", Basis.RECORDED, [recorded(rule)])


def _people(precedents: Precedents) -> Iterator[Item]:
    """Those who worked on it most often. Whoever is named first in a postmortem fixed it, and counts for most."""
    found = precedents.same or [found for group in precedents.others[:OTHER_TRIGGERS] for found in group]
    found = [one for one in found if "people" not in one.past.story.to_check]
    turns = Counter({name: 0.0 for one in found for name in one.past.story.people})
    for one in found:
        turns.update({name: 1 / place for place, name in enumerate(one.past.story.people, 1)})
    for name, _ in turns.most_common(_PEOPLE):
        pasts = [one.past for one in found if name in one.past.story.people]
        what = "this trigger" if precedents.same else "this symptom"
        text = f"{name}: worked on {what} in {'; '.join(past.name for past in pasts[:3])}."
        sources = [recorded(past.record, f"People: {', '.join(past.story.people)}") for past in pasts[:3]]
        yield Item(
            "ask", "ask", text, Basis.RECORDED, sources, incidents=tuple(past.key for past in pasts[:_INCIDENTS])
        )
