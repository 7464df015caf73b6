"""Learning a pattern from a fix, and using it."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

from core.desks.code.patterns.changes import Differ, Edit, Splice, is_incidental, undo_renames
from core.desks.code.patterns.guards import is_looked_after
from core.desks.code.patterns.matcher import Fit, Matcher
from core.desks.code.patterns.outline import Detail, Outline, shape
from core.desks.code.patterns.outline_builder import needed_detail, outline
from core.desks.code.patterns.repair import repaired
from core.desks.code.patterns.result_variables import named_as_after
from core.desks.code.patterns.site_groups import linked
from core.desks.code.patterns.sites import Site, sites_of
from core.desks.code.patterns.source import LANGUAGES, Source, excerpt, language_named
from core.desks.code.patterns.tree import Node
from core.errors import BadInput
from core.evidence.beliefs import belief_id
from core.evidence.digests import digest
from core.evidence.fixes import Fix
from core.evidence.records import Record

MAX_CHARACTERS = 200_000  # on each side of a fix
MAX_SITES = 12  # beyond this it is a rewrite, and no one mistake can be told from it
# In the units of Outline.weight, where one uncommon word counts 3.
ENOUGH = 2.5
ENOUGH_AT_A_CRASH = 0.5  # the traceback has already pointed at the line


class TooGeneral(BadInput):
    """No pattern can be learned from this fix. The message says why."""


@dataclass(frozen=True)
class Match:
    line: int
    end_line: int
    text: str
    offset: int = -1  # tells two matches on one line apart


class Pattern:
    def __init__(self, outlines: list[Outline], after: Source) -> None:
        self._outlines = [(one, one.words()) for one in outlines]
        self._after = after
        self._searched: WeakKeyDictionary[Source, dict[Match, tuple[Outline, Fit]]] = WeakKeyDictionary()
        self.language = after.language
        self.shape = " | ".join(dict.fromkeys(map(shape, outlines)))

    def find(self, source: Source) -> list[Match]:
        return sorted(self._found(source), key=lambda match: match.offset)

    def repair(self, source: Source, match: Match) -> str | None:
        """The whole file with this match mended, or None where the fix does not carry over."""
        found = self._found(source)
        same = (one for one in found if one == match or (match.offset < 0 and one.line == match.line))
        if (chosen := next(same, None)) is None:
            return None
        drawn, fit = found[chosen]
        text = repaired(drawn, self._after, source, fit)
        if text is None:
            return None
        left, before = (len(_mistakes(drawn, one, all_uses=True)) for one in (Source(text, source.language), source))
        return text if left < before else None

    def operations(self, source: Source, match: Match) -> list[Node]:
        """The expressions or statements of a match that the fix changes or guards."""
        drawn, fit = self._found(source)[match]
        return [fit.at[root] for site in drawn.sites for root in site.roots]

    def may_fit(self, source: Source) -> bool:
        """Whether the text has the pattern's words. It parses nothing."""
        return any(_has_words(source, words) for _, words in self._outlines)

    def _found(self, source: Source) -> dict[Match, tuple[Outline, Fit]]:
        if source not in self._searched:
            self._searched[source] = self._search(source)
        return self._searched[source]

    def _search(self, source: Source) -> dict[Match, tuple[Outline, Fit]]:
        found: dict[Match, tuple[Outline, Fit]] = {}
        if source.language not in LANGUAGES or source.is_python != self._after.is_python:
            return found
        for drawn, words in self._outlines:
            if _has_words(source, words):
                for fit in _mistakes(drawn, source):
                    found.setdefault(_match(drawn, fit, source), (drawn, fit))
        return found


def _has_words(source: Source, words: list[frozenset[str]]) -> bool:
    return all(any(map(source.has_word, choice)) for choice in words)


def _mistakes(drawn: Outline, source: Source, *, all_uses: bool = False) -> list[Fit]:
    deciding = [site for site in drawn.sites if site.role in ("edit", "run")] or drawn.sites
    try:
        roots = [root for site in drawn.sites for root in site.roots]
        fits = [fit for fit in Matcher(drawn, source).fits() if all(root in fit.at for root in roots)]
        unguarded = [fit for fit in fits if not any(is_looked_after(site, fit, source) for site in deciding)]
        return unguarded if all_uses or deciding[0].role != "before" else _first_uses(deciding[0], unguarded)
    except RecursionError:
        return []


def _first_uses(site: Site, fits: list[Fit]) -> list[Fit]:
    """One statement added ahead of the first use of a value looks after its later uses too."""
    firsts: list[Fit] = []
    covered: set[object] = set()
    for fit in fits:
        use = fit.at[site.roots[0]]
        values = use.scope, *(fit.bound[subject.key].key for subject in site.subjects if subject.key in fit.bound)
        if len(values) == 1 or not any((block, values) in covered for block in use.above()):
            firsts.append(fit)
            covered.add((use.statement.parent, values))
    return firsts


def _match(drawn: Outline, fit: Fit, source: Source) -> Match:
    nodes = [fit.at[root] for site in drawn.sites for root in site.roots]
    nodes = [node if node.start >= 0 else node.statement for node in nodes]
    start, end = min(node.start for node in nodes), max(node.end for node in nodes)
    return Match(source.line(start), source.line(end - 1), source.text[start:end], start)


def learn(before: str, after: str, language: str = "python", *, at_a_crash: bool = False) -> Pattern:
    """With `at_a_crash` the pattern is for lines that a traceback names, so it may say less."""
    learned = _learned(before, after, language_named(language), ENOUGH_AT_A_CRASH if at_a_crash else ENOUGH)
    if isinstance(learned, str):
        raise TooGeneral(learned)
    return learned


def belief_of(fix: Record[Fix]) -> str:
    """The id of the belief that a fix supports. Fixes that teach one pattern share it."""
    body = fix.body
    try:
        is_stored = body.shape and body.read_as == reading_of(body)
        known = body.shape if is_stored else learn(body.before, body.after, body.language).shape
    except TooGeneral:
        return belief_id("code", "fix", fix.key)
    return belief_id("code", "pattern", "python" if body.language == "python" else "script", known)


def reading_of(fix: Fix) -> str:
    """What a stored shape rests on. It outlasts a new learner, which gets another try only where there is none."""
    return digest("\0".join(["" if fix.shape else _learner(), fix.language, fix.before, fix.after]), 12)


@cache
def _learner() -> str:
    """Changes with any release that may learn differently."""
    return digest(b"".join(module.read_bytes() for module in sorted(Path(__file__).parent.glob("*.py"))))


@lru_cache(maxsize=4096)
def _learned(before: str, after: str, language: str, enough: float) -> Pattern | str:
    try:
        return _learn(*_sides(before, after, language), enough)
    except TooGeneral as refusal:
        return str(refusal)
    except RecursionError:
        return "The code of this fix is nested too deeply to learn from."


def _sides(before: str, after: str, language: str) -> tuple[Source, Source]:
    if language not in LANGUAGES:
        raise TooGeneral(f"Patterns are learned from Python, JavaScript and TypeScript, not from {language}.")
    if max(len(before), len(after)) > MAX_CHARACTERS:
        raise TooGeneral(f"A side of this fix is over {MAX_CHARACTERS:,} characters. Give the function that changed.")
    old, new = excerpt(before, language), excerpt(after, language)
    if old is None or new is None:
        raise TooGeneral(f"The code {'after' if old else 'before'} the fix does not parse as {language}.")
    undo_renames(old, new)
    if text := named_as_after(old, new):
        old, new = Source(text, language), Source(new.text, language)
        undo_renames(old, new)
    return old, new


def _learn(before: Source, after: Source, enough: float) -> Pattern:
    edits = Differ(before, after).edits(before.root, after.root) if before.root and after.root else []
    edits = [edit for edit in edits if not _defines_constant(edit)]
    if not edits:
        raise TooGeneral("The fix changes only names, comments, imports or layout, so it shows no mistake to look for.")
    sites = sites_of([edit for edit in edits if not is_incidental(edit)] or edits, before, after)
    if not sites:
        raise TooGeneral("The fix only adds code, with nothing beside it that shows the mistake.")
    if len(sites) > MAX_SITES:
        raise TooGeneral(f"The fix changes {len(sites)} places: too many to tell one mistake from.")
    groups = linked(sites, before, after)
    outlines = [drawn for group in groups if (drawn := _least_that_tells(group, before, after, enough))]
    if not outlines and len(groups) > 1 and (together := _least_that_tells(sites, before, after, enough)):
        outlines = [together]
    if not outlines:
        general = shape(outline(groups[0], before, Detail.OPERANDS))
        raise TooGeneral(f"The pattern `{general}` is too general: sound code looks like that too.")
    return Pattern(outlines, after)


def _defines_constant(edit: Edit) -> bool:
    if not isinstance(edit, Splice) or edit.removed or edit.old.parent:
        return False
    return all(new.kind == "func" or (new.kind == "assign" and new.kids[0].value.isupper()) for new in edit.added)


def _least_that_tells(sites: list[Site], before: Source, after: Source, enough: float) -> Outline | None:
    """The outline with the least detail that says enough, and tells the old code from the new."""
    if enough < ENOUGH and not all(site.is_protective for site in sites):
        enough = ENOUGH
    least = needed_detail(sites) if enough == ENOUGH else Detail(0)
    for detail in dict.fromkeys(Detail(number) | least for number in range(2 ** len(Detail))):
        drawn = outline(sites, before, detail)
        if drawn.weight() >= enough and len(_mistakes(drawn, before)) > len(_mistakes(drawn, after)):
            return drawn
    return None
