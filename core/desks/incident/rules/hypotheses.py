"""A past incident is a hypothesis. It has the same trigger only if its own signature is in this alert."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from core.desks.incident.reading import terms
from core.desks.incident.reading.lines import is_troubled, looks_logged
from core.desks.incident.records import Mark, Story
from core.desks.incident.rules.causes import agree
from core.desks.incident.rules.echoes import Echo, Listener, ends
from core.desks.incident.rules.families import CERTAIN, NAMED, SHOWN
from core.desks.incident.rules.first_read import Clue, FirstRead
from core.desks.incident.rules.past import PastIncident
from core.desks.incident.rules.repeats import repeats
from core.desks.incident.rules.signature import TRACED, asserted, may_be_its_own
from core.desks.incident.rules.symptoms import alike, reason_given, symptom, symptoms_told
from core.intake.tracebacks import exception_in

SIMILAR = 0.62  # recall's cosine from which two symptoms of no known kind count as one
_SAME_WORDING = 0.7  # the share of the shorter title's words that the other has too
_OWN_WORDS = 3  # telling words that a line needs to be the same trouble in another service
_PASTED = 12  # log lines; a postmortem with more also holds its dead ends, its tests and its other faults


@dataclass(frozen=True)
class Sign:
    """A part of a past signature, found in this alert."""

    mark: Mark
    clue: Clue

    @property
    def weight(self) -> int:
        if self.mark.kind == "frame":
            return CERTAIN
        return max(self.clue.weight, NAMED if self.mark.needs and self.clue.troubled else SHOWN)


@dataclass
class Hypothesis:
    past: PastIncident
    same_symptom: bool
    same_service: bool
    signs: list[Sign] = field(default_factory=list)
    echoed: list[Echo] = field(default_factory=list)  # its lines that recur, though they are not its signature
    offered: str = ""  # a line that would confirm it, if a person called that its signature
    new: list[Clue] = field(default_factory=list)  # triggers here that it does not account for
    objection: str = ""  # why its signs are not enough

    @property
    def same_trigger(self) -> bool:
        return bool(self.signs) and not self.objection

    @property
    def weight(self) -> int:
        return max((sign.weight for sign in self.signs), default=0)

    @property
    def lines(self) -> dict[Clue, str]:
        """Each line of the alert that it had too, with the part that they share, whether or not that is proof."""
        signs = {sign.clue: sign.clue.said for sign in self.signs if sign.mark.kind != "component"}
        return signs | {echo.clue: echo.text for echo in self.echoed}

    def missing(self, read: FirstRead) -> list[str]:
        """The lines of its signature that are not here, or with none the names in its cause."""
        story, found = self.past.story, {sign.mark for sign in self.signs}
        marks = [mark.text for mark in story.signature if mark not in found]
        texts = marks if story.signature else terms.components(story.cause)
        said = "\n".join(clue.text for clue in read.clues).casefold()
        return [text for text in texts if not (terms.terms(text) <= read.terms or text.casefold() in said)]


def may_recur(text: str, read: FirstRead) -> bool:
    """A quick test against the whole alert, which spares most past lines a comparison with each of its lines."""
    words = terms.terms(text)
    return len(words & read.terms) >= min(len(words) / 2, _OWN_WORDS)


def weigh(past: PastIncident, read: FirstRead, listener: Listener, similarity: float) -> Hypothesis:
    story, service = past.story, read.alert.service
    same_service = bool(story.service) and (
        terms.same_service(story.service, service) if service else terms.key_of(story.service) in read.keys
    )
    elsewhere = bool(story.service and service) and not same_service
    same_symptom = _same_symptom(story, read, elsewhere, similarity) or (same_service and _came_with_it(story, read))
    found = Hypothesis(past, same_symptom, same_service)
    for mark in (mark for mark in story.signature if may_recur(mark.text, read)):
        found.signs += [Sign(mark, clue) for clue in read.clues if repeats(mark, clue, story.service)][:1]
    text = story.text or "\n".join([*story.symptoms, *story.logs])
    echoes = [] if found.signs else list(listener.echoes(text, story.logs))
    found.signs += filter(None, (_as_a_sign(echo, story, read) for echo in echoes))
    traced = any(mark.kind == "frame" for mark in story.signature)  # then an error raised elsewhere is another error
    found.echoed = [echo for echo in echoes if not (found.signs or (traced and echo.clue.frames))]
    if found.signs:
        found.objection = _objection(found, read, elsewhere)
    found.new = [clue for clue in read.weighty if clue.weight >= SHOWN and not _accounts_for(found, clue)]
    return found


def doubt_common_lines(weighed: Sequence[Hypothesis]) -> None:
    """A line proves as much as it is rare. One that incidents with other causes had as often is one more symptom."""
    holders: dict[Clue, list[tuple[Story, Mark, str]]] = {}
    for found in weighed:
        for sign in {sign.clue: sign for sign in reversed(found.signs)}.values():  # however often it quotes the line
            holders.setdefault(sign.clue, []).append((found.past.story, sign.mark, found.past.key))

    def is_its_own(found: Hypothesis, sign: Sign) -> bool:
        story, others = found.past.story, holders[sign.clue][-50:]  # the cap keeps a long history quick
        agreeing = sum(
            key in (found.past.key, story.repeats)
            or other.repeats == found.past.key
            or agree(story, sign.mark, other, mark)
            for other, mark, key in others
        )
        return agreeing > 1 + len(others) // 4 or 2 * agreeing > len(others) or sign.mark.sure

    for found in weighed:
        if found.same_trigger and not any(is_its_own(found, sign) for sign in found.signs):
            found.objection = "incidents with other causes showed this too"


def _as_a_sign(echo: Echo, story: Story, read: FirstRead) -> Sign | None:
    """A postmortem's prose may quote a program's line. It also repeats the alert's title, and what people saw."""
    clue, seen = echo.clue, terms.terms(" ".join([story.title, *story.symptoms]))
    if clue.only_symptom or clue.frames or read.is_title(clue) or len(terms.telling(echo.text)) < _OWN_WORDS:
        return None
    text, around = echo.as_told()
    mark, words = Mark(kind="line", text=text, trigger=clue.trigger), terms.terms(text)
    logged = looks_logged(clue.text) or exception_in(clue.text) or (": " in clue.text and not words <= seen)
    compared = any(text in line for line in story.logs) and text not in " ".join(story.symptoms)
    holds = logged and not compared and ends(clue.said, echo.text) and may_be_its_own(story, text)
    return Sign(mark, clue) if holds and words <= terms.terms(asserted(around)) and repeats(mark, clue, "") else None


def _same_symptom(story: Story, read: FirstRead, elsewhere: bool, similarity: float) -> bool:
    """By its kind where that is known, and else by its wording. `elsewhere`: it was in another service."""
    pairs = [(ours, theirs) for ours in read.symptoms for theirs in story.symptom_kinds if alike(ours, theirs)]
    if any(not (elsewhere and (symptom(ours).vague or symptom(theirs).vague)) for ours, theirs in pairs):
        return True
    definite = [any(not symptom(name).vague for name in names) for names in (read.symptoms, story.symptom_kinds)]
    thrown = exception_in(read.alert.title) or exception_in(story.subject())  # one type of exception is no likeness
    if all(definite) or elsewhere or (thrown and read.alert.traces):
        return False
    aside = terms.terms(f"{story.service} {thrown}")
    ours, theirs = (terms.terms(text) - aside for text in (read.alert.title, story.subject()))
    in_common = ours & theirs
    worded_alike = len(in_common) > 1 and in_common - terms.COMMONPLACE and terms.overlap(ours, theirs) >= _SAME_WORDING
    return bool(worded_alike) or (similarity >= SIMILAR and bool(in_common) and not thrown)


def _came_with_it(story: Story, read: FirstRead) -> bool:
    """A full pool also brought slowness and 503s, and the next alert on that service may show only those."""
    return any(alike(ours, theirs) for ours in read.symptoms for theirs in symptoms_told(story.symptoms))


def _accounts_for(found: Hypothesis, clue: Clue) -> bool:
    """Whether the past incident had this trigger too, so that it is nothing new."""
    marks = found.past.story.signature
    return any(
        sign.clue is clue or (sign.clue.trigger == clue.trigger and not clue.frames) for sign in found.signs
    ) or any(repeats(mark, clue, found.past.story.service) for mark in marks if found.signs)


def _objection(found: Hypothesis, read: FirstRead, elsewhere: bool) -> str:
    plain = max(sign.clue.weight for sign in found.signs) < NAMED  # a line of no known kind loses a tie with one
    rivals = (clue for clue in read.weighty if not _accounts_for(found, clue))
    if any(clue.weight > found.weight or (plain and clue.weight == found.weight == NAMED) for clue in rivals):
        return "this alert shows another trigger"
    traced = any(clue.frames and clue.trigger in TRACED for clue in read.weighty)
    if traced and all(sign.clue.trigger in TRACED and not sign.clue.frames for sign in found.signs):
        return "only the kind of error is the same"
    if all(sign.mark.kind == "component" for sign in found.signs) and not found.same_symptom:
        return "only a name is the same"
    signs = found.signs
    if not any(s.mark.sure for s in signs) and any(map(is_troubled, found.missing(read))) and _unheard(found, read):
        return "each has an error that the other lacks"
    at_home = found.same_service or (found.same_symptom and not elsewhere)
    if not any(_is_distinctive(sign, at_home) for sign in found.signs):
        return "many failures give such a line"
    return "" if _is_borne_out(found) else "it quotes many lines, and nothing ties this one to its cause"


def _is_borne_out(found: Hypothesis) -> bool:
    """Among pasted output, a line needs two things to speak for it: the service, a second line, or a word of the title
    or of a sure cause. With no sure cause to set them against, two lines are enough."""
    story, signs = found.past.story, found.signs
    if not story.text or len(story.logs) <= _PASTED or any(sign.mark.sure for sign in signs):
        return True
    cause = frozenset(() if "cause" in story.to_check else story.cause_words)
    words = terms.telling(" ".join(sign.mark.text for sign in signs)) & (terms.telling(story.title) | cause)
    second_line = len({sign.clue for sign in signs}) > 1
    return len(words - terms.terms(story.service)) + found.same_service + second_line * (1 if cause else 2) > 1


def _unheard(found: Hypothesis, read: FirstRead) -> list[Clue]:
    """The alert's own errors, most of whose telling words the past incident never had."""
    theirs = terms.vocabulary(found.past.story.passages())
    words = {clue: terms.telling(clue.said) for clue in read.unexplained}
    return [clue for clue, its in words.items() if len(its) >= _OWN_WORDS and 2 * len(its & theirs) < len(its)]


def _is_distinctive(sign: Sign, at_home: bool) -> bool:
    own = len(terms.telling(sign.mark.text))
    borne_out = bool(sign.mark.needs) or sign.mark.value is not None or sign.clue.weight >= NAMED
    coded = own > 1 and bool(reason_given(sign.mark.text))
    return sign.mark.sure or own >= _OWN_WORDS or coded or (at_home and (borne_out or own > 1))
