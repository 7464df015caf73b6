"""Sets the findings beside the team's history: fixed bugs, dismissals and standing rules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from core.desks.code.case import CodeFile, CodeThresholds
from core.desks.code.details import CodeFinding, CommonPattern
from core.desks.code.records import is_paste
from core.desks.code.rules import standing_rules
from core.desks.code.rules.beliefs import FixHistory
from core.desks.code.rules.checks import FirstRead
from core.desks.code.rules.findings import listed
from core.desks.code.rules.flaws import CheckedFile, Flaw
from core.desks.code.rules.lessons import LEARNED, Lesson
from core.desks.code.rules.report import COVERAGE, DISMISSED, HISTORY, NEAREST, RULES
from core.desks.code.rules.weaknesses import WEAKNESSES, rank
from core.desks.code.service import pattern_search
from core.desks.code.service.beliefs import fix_history
from core.desks.code.service.nearest import nearest
from core.evidence.beliefs import set_aside
from core.evidence.digests import digest
from core.evidence.findings import Finding, Source, quoted, recorded
from core.evidence.fixes import Fix
from core.evidence.records import Record
from core.evidence.report import Basis, Tone
from core.evidence.rules import standing_rule
from core.memory.history import History

_OWN_RECALLS = 8  # with more findings than this, those of one kind share a recall
_MOST_RECALLS = 24  # likeness only orders the precedents, so the rest can do without
_SAMPLES = 5  # places that are quoted of one pattern
_NOISY_MATCHES, _NOISY_FILES = 25, 5
_QUOTED = 2000  # characters
ON_TRIAL, NEAR = "pattern_on_trial", "nearest_fix"  # the codes of those claims


@dataclass
class Precedents:
    history: History
    past: FixHistory
    orders: list[standing_rules.Order]
    lessons: list[Lesson]  # the active ones that no manager has set aside
    files: Sequence[CodeFile]
    nearest: list[str] = field(default_factory=list)
    claims: list[tuple[CodeFinding | None, Finding]] = field(default_factory=list)
    beliefs: list[str] = field(default_factory=list)
    precedents: list[str] = field(default_factory=list)
    common: list[CommonPattern] = field(default_factory=list)
    on_trial: int = 0  # places that fit a pattern on trial

    @classmethod
    def of(cls, history: History, limits: CodeThresholds, files: Sequence[CodeFile]) -> "Precedents":
        past, rules = fix_history(history, limits), history.rules("code")
        orders = [standing_rules.order_in(rule) for rule in rules]
        lessons = [lesson for lesson in past.in_state("active") if not history.set_aside(lesson.belief)]
        recollection = cls(history, past, [order for order in orders if order], lessons, files)
        for rule, order in zip(rules, orders, strict=True):
            if order:
                recollection._say(None, "standing_rule", rule.body.text, [recorded(rule)], RULES)
            else:
                recollection._add(None, standing_rule(rule, RULES))
        return recollection

    def search(self, one: CheckedFile) -> None:
        asked = {pattern.rule for pattern in self.common}
        pattern_search.search(one, [lesson for lesson in self.lessons if lesson.rule not in asked])
        standing_rules.add_banned(one, self.orders)

    def ask_about_common(self, examined: Sequence[CheckedFile]) -> None:
        """A pattern that was rare where it was tried may fit what is only a habit here. It becomes one question."""
        fitting: dict[str, list[CodeFinding]] = defaultdict(list)
        for number, one in enumerate(examined):
            if any(flaw.rule.startswith(LEARNED) for flaw in one.flaws):
                for flaw, finding in listed(one, number):
                    fitting[flaw.rule] += [] if self._reasons_against(finding) else [finding]
        for lesson in (lesson for lesson in self.lessons if not self.past.trust[lesson.rule].vouched):
            found, fix = fitting[lesson.rule], lesson.fixes[0]
            files = len({one.path for one in found})
            if len(found) > _NOISY_MATCHES and files >= _NOISY_FILES and not any(map(self._is_blocked, found)):
                title, places = fix.body.title.rstrip("."), [one.place for one in found]
                self.common.append(
                    CommonPattern(fix=fix.key, rule=lesson.rule, title=title, severity=found[0].severity, places=places)
                )
                text = (
                    f"The pattern of “{title}” ({fix.key}) fits {len(found):,} places in {files:,} files. Each may "
                    "repeat that bug, or all may be a habit. The verdict waits until it is promoted or held back."
                )
                sources = [recorded(fix), *(source for one in found[:_SAMPLES] for source in _code(one))]
                self._say(None, "pattern_noisy", text, sources, HISTORY, "caution")
        asked = {one.rule for one in self.common}
        theirs = {fix.key for lesson in self.lessons if lesson.rule in asked for fix in lesson.fixes}
        for one in examined:  # a line that another pattern fits too is a finding all the same
            one.flaws[:] = [flaw for flaw in one.flaws if flaw.rule not in asked or not theirs.issuperset(flaw.repeats)]

    def note_set_aside(self, examined: Sequence[CheckedFile]) -> None:
        """A retired pattern finds nothing. Where it would have, the report says why it did not."""
        for lesson in self.past.in_state("active"):
            if review := self.history.set_aside(lesson.belief):
                probes = [CheckedFile(one.unit, cleared=one.cleared) for one in examined]
                for probe in probes:
                    pattern_search.search(probe, [lesson])
                if any(probe.is_new(flaw) for probe in probes for flaw in probe.flaws):
                    text = f"The pattern of “{lesson.fixes[0].body.title}” was not applied. {review.body.account()}"
                    self._add(None, set_aside(review, text, DISMISSED))

    def note_guesses(self, read: FirstRead) -> None:
        """What patterns on trial match, and the fixes that are only near. Neither counts towards the verdict."""
        doubted = [lesson for lesson in self.past.in_state("on_trial") if not self.history.set_aside(lesson.belief)]
        guesses = list(_guesses(read, doubted))
        self.on_trial = len(guesses)
        for lesson in doubted:
            found = [finding for its, finding in guesses if its is lesson]
            for finding in found[:_SAMPLES]:
                text = (
                    f"{finding.place} fits the pattern of “{lesson.fixes[0].body.title.rstrip('.')}”, which is on "
                    f"trial and blocks nothing. {self.past.trust[lesson.rule].why}"
                )
                text += f" It fits {len(found):,} places in all." if len(found) > _SAMPLES else ""
                self._say(None, ON_TRIAL, text, [recorded(lesson.fixes[0]), *_code(finding)], NEAREST)
            self.nearest += [lesson.fixes[0].key] if found else []
        retired = [lesson for lesson in self.past.lessons if self.history.set_aside(lesson.belief)]
        spoken_for = {fix.key for one in (*self.lessons, *retired) for fix in one.fixes}
        spoken_for |= {*self.precedents, *self.nearest}
        others = [fix for fix in self.past.fixes if fix.key not in spoken_for]
        alike = nearest(self.history, [one.unit for one in read.examined], read.case.earlier, others)
        if alike is None:
            text = (
                f"Fixed bugs with no active pattern were not looked for ({len(others):,}). "
                "They are set beside a change or a small submission, and this is neither."
            )
            self._say(None, "nearest_not_searched", text, [*map(recorded, others[:_SAMPLES])], COVERAGE)
        for near in alike or ():
            passage, fix = near.passage, near.fix.body
            place = f"{passage.path}:{passage.line}"
            how = "is the function in which we fixed" if near.is_same_function else "is like the code before we fixed"
            text = f"Nearest, not confirmed: {place} {how} “{fix.title.rstrip('.')}”. {fix.lesson}".strip()
            self._say(None, NEAR, text, [recorded(near.fix), quoted(passage.text[:_QUOTED], place)], NEAREST)
            self.nearest.append(near.fix.key)
        self.nearest = [key for key in dict.fromkeys(self.nearest) if key not in self.precedents]

    def weigh(self, found: Sequence[tuple[Flaw, CodeFinding]]) -> None:
        fixes = {fix.key: fix for fix in self.past.fixes}
        taught = {fix.key: lesson.rule for lesson in self.lessons for fix in lesson.fixes}
        likeness = self._likeness([finding for _, finding in found])
        for flaw, finding in found:
            if flaw.repeats:
                same = [fixes[key] for key in flaw.repeats]
            else:
                like = likeness.get(finding.id, {})
                same = [fix for fix in self.past.fixes if _same_weakness(fix.body, finding)]
                same.sort(key=lambda fix: -like.get(fix.key, 0))
            same.sort(key=lambda fix: fix.body.language != finding.language)
            if same:
                finding.precedent, finding.match = same[0].key, "structure" if flaw.repeats else "weakness"
            finding.patterns = sorted({taught[key] for key in flaw.repeats})
            self._judge(finding)
            if same and not finding.dismissed:
                self._cite(finding, same[:3], len(same))

    def _likeness(self, found: Sequence[CodeFinding]) -> dict[str, dict[str, float]]:
        """By each finding's id, how like it Hindsight finds each fix."""
        if len(found) <= _OWN_RECALLS:
            subject = {f.id: _subject(f) for f in found}
        else:  # likeness only orders a finding's precedents, so it is asked for only where there are several
            subject = {f.id: f.title for f in found if sum(_same_weakness(x.body, f) for x in self.past.fixes) > 1}
        subjects = list(dict.fromkeys(subject.values()))[:_MOST_RECALLS]
        hits = dict(zip(subjects, self.history.like(Fix, subjects), strict=True)) if subjects else {}
        return {id: {hit.record.key: hit.similarity for hit in hits.get(text, ())} for id, text in subject.items()}

    def _judge(self, finding: CodeFinding) -> None:
        if (belief := self.past.patterns.get(finding.rule)) and belief.status == "contested":
            finding.severity = "low"
        for order in (order for order in self.orders if order.covers(finding)):
            if order.effect == "block" and rank(finding.severity) < rank("high"):
                finding.severity = "high"
                text = f"{finding.place} is rated high under the rule: {order.record.body.text}"
                self._say(finding, "raised_by_rule", text, [recorded(order.record)], RULES, "flag")
        if reasons := self._reasons_against(finding):
            finding.dismissed = reasons[0][0]
            text = f"{finding.place}, {finding.severity}: {finding.title}. {finding.dismissed}"
            self._say(finding, "dismissed", text, [reasons[0][1], *_code(finding)], DISMISSED)
        elif habit := self.past.habits.get(finding.rule):
            if review := self.history.set_aside(habit.id):
                self._add(None, set_aside(review, review.body.account(), DISMISSED))
            else:
                self.beliefs.append(habit.id)
                text = f"{finding.place} still counts, though it may be one more false alarm. {habit.text}"
                self._say(finding, "often_dismissed", text, [recorded(r) for r in habit.support[:5]], DISMISSED)

    def _reasons_against(self, finding: CodeFinding) -> list[tuple[str, Source]]:
        """The dismissals and the standing rules that cover it."""
        reasons: list[tuple[str, Source]] = [
            (r.body.account(), recorded(r))
            for r in self.past.dismissals
            if r.body.covers(finding.id, finding.rule, finding.path, paste_mark(finding.path, self.files))
        ]
        reasons += [
            (f"A standing rule says: {order.record.body.text}", recorded(order.record))
            for order in self.orders
            if order.effect == "ignore" and order.covers(finding) and not self._is_blocked(finding)
        ]
        return reasons

    def _is_blocked(self, finding: CodeFinding) -> bool:
        return any(order.effect == "block" and order.covers(finding) for order in self.orders)

    def _cite(self, finding: CodeFinding, same: Sequence[Record[Fix]], count: int) -> None:
        fix = same[0].body
        when = f" on {fix.fixed_on.day} {fix.fixed_on:%B %Y}" if fix.fixed_on else " before"
        what = (
            "the same bug that we fixed"
            if finding.match == "structure"
            else "the same weakness, in other code, as we fixed"
        )
        crash = f" It crashed {fix.service or 'a service'} with {fix.exception}." if fix.exception else ""
        often = f" We have fixed it {count} times." if count > 1 else ""
        text = f"{finding.place} has {what}{when}: {fix.title.rstrip('.')}.{crash}{often} {fix.lesson}".strip()
        tone: Tone = "flag" if finding.match == "structure" else "note"
        self._say(finding, f"same_{finding.match}", text, [*map(recorded, same), *_code(finding)], HISTORY, tone)
        self.precedents += [record.key for record in same]
        if finding.match == "structure":
            self.beliefs += [
                lesson.belief for lesson in self.lessons if any(r.key == same[0].key for r in lesson.fixes)
            ]

    def _say(
        self, about: CodeFinding | None, code: str, text: str, sources: list[Source], section: str, tone: Tone = "note"
    ) -> None:
        self._add(about, Finding(code, text, Basis.RECORDED, sources, section, tone))

    def _add(self, about: CodeFinding | None, claim: Finding) -> None:
        if about or all(claim != other for _, other in self.claims):
            self.claims.append((about, claim))


def paste_mark(path: str, files: Sequence[CodeFile]) -> str:
    """What tells one paste from another."""
    return digest("".join(file.text for file in files if file.path == path).strip(), 10) if is_paste(path) else ""


def _guesses(read: FirstRead, lessons: Sequence[Lesson]) -> Iterator[tuple[Lesson, CodeFinding]]:
    by_rule = {lesson.rule: lesson for lesson in lessons}
    earlier = {file.path: file.text for file in read.case.earlier}
    for number, one in enumerate(read.examined if lessons else ()):
        if not one.unit.file.only_calls:
            pattern_search.search(probe := CheckedFile(one.unit, cleared=one.cleared), lessons)
            for flaw, finding in listed(probe, number):
                if one.unit.excerpt(flaw.line, flaw.end_line) not in earlier.get(finding.path, ""):
                    yield by_rule[flaw.rule], finding


def _subject(finding: CodeFinding) -> str:
    return f"{finding.title}. {finding.function.replace('_', ' ')}".strip()


def _same_weakness(fix: Fix, finding: CodeFinding) -> bool:
    """Likeness of wording ranks the candidates. It never makes one a precedent."""
    if finding.rule in fix.weaknesses:
        return True
    # Two of our own weaknesses may share a CWE, so it decides only for other tools' findings.
    return finding.rule not in WEAKNESSES and finding.cwe is not None and finding.cwe == fix.cwe


def _code(finding: CodeFinding) -> list[Source]:
    return [quoted(finding.code, finding.place)] if finding.code else []
