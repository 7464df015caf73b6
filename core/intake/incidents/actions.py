"""What people did during an incident, and what became of each step."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from core.intake.incidents.aftermath import aftermath, step_and_aftermath
from core.intake.incidents.deeds import NO_DEED, ONLY_SEEN, VERB, doer_of, is_a_deed, tidied
from core.intake.incidents.outline import TIME, Passage, sentences
from core.intake.incidents.results import DOUBT, HARM, Result, result_in, stated_result

MAX_ACTIONS = 30
_SHORT_LIST = 8  # passages in a section
_TERSE = 18  # words; in longer prose, what follows a step is as often about something else
_QUOTE_LENGTH = 500
_LATER_ENTRIES = 3  # how far down a timeline a recovery is still put down to the last step

_FIXED_BY = re.compile(
    r"\b(?:(?:fixed|resolved|solved|mitigated|restored|recovered|remedied)(?: \w+){0,3}? (?:by|after|once|when|with)|"
    r"(?:fix|solution|resolution|workaround|mitigation|what (?:\w+ )?(?:worked|helped|\w+ it)) "
    r"(?:was|is)(?: to|"
    r" just)?) (.+)",
    re.IGNORECASE,
)
_NOTICED = re.compile(
    r"alert|alarm|page[ds]?\b|report|notic|detect|investigat|declar|down\b|fail|error|outage|lag|5\d\d", re.I
)
_ONLY_FINISHED = re.compile(r"(?i)\bsucce|cleanly|normally")  # as the deploy that set it all off did
_CLAUSES = re.compile(
    r"; |(?<![Ww]hat),? (?:and |but )?(?:then|finally|eventually|so we|so I)\b,? |,? but |, and (?=we )"
)
_NEXT_STEP = re.compile(r",? (?:and|while|whereas) (?=[a-z-]+ing )")
_WARNING = re.compile(r"(?i)^(?:do not|don['’]t|never) (?!(?:do|try|repeat) (?:this|that|it)\b)")
_PARTING = re.compile(r" [-–—]+ |[–—]| ?(?:[-=]>|→)|: (?!`)|, | \(| and ")
_TAGGED = (
    re.compile(r"[\[(]?(?P<tag>[\w' -]{2,20}?|[✅❌✔])(?:[\])]:?|:|(?<=[✅❌✔])| [-–—]) +(?P<step>.+)"),
    re.compile(
        r"(?P<step>.+?)(?: [-–—]+ | ?[-=]> ?| ?→ ?|: | [\[(]| (?=[✅❌✔]))(?:result: )?(?P<tag>[\w' -]{2,20}?|"
        r"[✅❌✔])[\])]?\.?",
        re.I,
    ),
)
_TAG = re.compile(
    r"(?i)worked|fix(?:ed)?|success|(?:made[ _](?:it[ _]|things[ _])?)?worse|backfired|no[ _-]effect|failed|[✅❌✔]"
)
_SECTION_RESULTS: dict[str, Result] = {
    "worked": "worked",
    "remedy": "worked",
    "no_effect": "no_effect",
    "worse": "worse",
}


class Action(BaseModel):
    model_config = ConfigDict(frozen=True)

    text: str
    result: Result = "unknown"
    by: str = ""
    quote: str = ""
    where: str = ""


@dataclass
class _Found:
    text: str
    result: Result | None
    by: str
    quote: str
    passage: Passage
    entry: int  # the passage's place among the prose


def find_actions(passages: Sequence[Passage]) -> list[Action]:
    found: list[_Found] = []
    prose = [passage for passage in passages if not passage.code and not TIME.fullmatch(passage.text)]
    noticed = _opens_with_the_response([passage.text for passage in prose if passage.topic == "timeline"])
    sizes = Counter(passage.topic for passage in prose)
    for entry, passage in enumerate(prose):
        topic = passage.topic
        if topic in (*_SECTION_RESULTS, "actions", "timeline", "summary", "", "lessons", "cause", "symptoms"):
            listed = topic in (*_SECTION_RESULTS, "actions") and sizes[topic] <= _SHORT_LIST
            _read(passage, entry, found, noticed or topic != "timeline", listed)
        noticed = noticed or (topic == "timeline" and bool(_NOTICED.search(passage.text)))
    return _kept(found, sizes)


def _kept(found: list[_Found], sizes: Counter[str]) -> list[Action]:
    """A step takes its section's result where it has none. One with no result is kept only from a list of steps."""
    actions: dict[str, Action] = {}
    for step in found:
        implied = _SECTION_RESULTS.get(step.passage.topic)
        result = step.result or (None if implied == "worked" and DOUBT.search(step.quote) else implied)
        short = step.passage.topic == "timeline" and sizes["timeline"] <= _SHORT_LIST
        if step.text and (result or implied or short or step.passage.topic == "actions"):
            quote, where = step.quote[:_QUOTE_LENGTH], step.passage.where
            action = Action(text=step.text, result=result or "unknown", by=step.by, quote=quote, where=where)
            actions.setdefault(f"{step.text.casefold()} {action.result}", action)
    return list(actions.values())[:MAX_ACTIONS]


def _opens_with_the_response(timeline: list[str]) -> bool:
    """What a timeline tells before the alert set the incident off, but some timelines begin after the alert."""
    for text in timeline:
        said = result_in(text, harm=False)
        if _NOTICED.search(text) or (said and said[0] != "worked"):
            return bool(said)
    return False


def _read(passage: Passage, entry: int, found: list[_Found], noticed: bool, listed: bool) -> None:
    """Add the passage's steps to `found`, or give the last one its result.

    `noticed` says that the incident was known of by then: what was done before is no remedy.
    `listed` says that the passage is an item of a list of steps, and so is one whatever its verb.
    """
    when = TIME.match(passage.text)
    text = passage.text[when.end() if when else 0 :]
    step, result = (text, stated_result(passage.result)) if passage.result else _tagged(text, listed)
    if result or (passage.result and noticed):
        quote, doer = " | ".join(filter(None, (passage.text, passage.result))), passage.by or doer_of(step)
        found.append(_Found(tidied(step), result, doer, quote, passage, entry))
        return
    told = passage.topic in ("lessons", "cause", "symptoms")  # these tell of much that nobody did as a remedy
    terse = passage.topic == "actions" or (passage.topic != "worked" and len(text.split()) <= _TERSE)
    for place, (clause, sentence) in enumerate(_clauses(re.sub(r"^[^\w`@\"“(\[]+", "", text))):
        harm = HARM.search(clause)  # under "Resolution", "timeouts increased" is the step and not its result
        is_harm = (
            not harm or passage.topic not in ("worked", "remedy") or place > 0 or is_a_deed(clause[: harm.start()])
        )
        said = result_in(clause, harm=noticed and not told and is_harm)
        words, result = _step_in(clause, said, listed and place == 0)
        if noticed and terse and len(sentence.split()) <= _TERSE and not (said or result or told):
            words, result = step_and_aftermath(words)
            _follow(found, entry, "" if words else clause, sentence)
        if told and not (result and (result != "worked" or _FIXED_BY.search(clause))):
            continue
        if words and (noticed or (result and not _ONLY_FINISHED.search(clause))):
            found.append(_Found(tidied(words), result, passage.by or doer_of(words), sentence, passage, entry))
        elif said and found:
            _settle(found[-1], said[0], passage, entry, sentence)
        noticed = noticed or bool(_NOTICED.search(clause))


def _follow(found: list[_Found], entry: int, clause: str, sentence: str) -> None:
    """What comes straight after a step, in the same passage, may tell what came of it."""
    if clause and found and (last := found[-1]).entry == entry and last.result is None:
        last.result = aftermath(f"but {clause}" if f"but {clause}" in sentence else clause)
        if last.result and sentence not in last.quote:
            last.quote = f"{last.quote} {sentence}"


def _tagged(text: str, listed: bool) -> tuple[str, Result | None]:
    """A step with its result as a tag before or after it: "[worked] ...", "... (no effect)"."""
    for form in _TAGGED:
        match = form.fullmatch(text)
        if match and _TAG.fullmatch(match["tag"]) and len(sentences(match["step"])) == 1:
            step = match["step"]
            if (listed or is_a_deed(step)) and not result_in(step):
                return step, stated_result(match["tag"])
    return text, None


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each with its whole sentence."""
    for sentence in sentences(text):
        for clause in filter(str.strip, _CLAUSES.split(sentence)):
            steps = _NEXT_STEP.split(clause)  # "Restarting did nothing, and adding workers made it worse"
            apart = len(steps) > 1 and all(map(result_in, steps)) and all(map(VERB.match, steps[1:]))
            yield from ((_unwarned(part), sentence) for part in (steps if apart else [clause]))


def _unwarned(clause: str) -> str:
    """ "Do not restart it: that made things worse" tells of a step that was taken."""
    step = _WARNING.sub("", clause)
    if step == clause:
        return clause
    said = result_in(step)
    return step if (said[0] if said else step_and_aftermath(step)[1]) in ("worse", "no_effect") else clause


def _step_in(clause: str, said: tuple[Result, int] | None, listed: bool) -> tuple[str, Result | None]:
    """The words of the clause's step, if it has one, and its result. `said` is what `result_in` found there."""
    by = _FIXED_BY.search(clause)
    if by and not (said and said[0] != "worked") and (is_a_deed(by[1]) or re.match(r"[a-z]+ing ", by[1])):
        return re.split(r",? (?:which|after which)\b", by[1])[0], "worked"
    words = clause[: said[1]] if said else clause
    later = said and re.search(r"\b(?:after|when|once|by) (.+)|^[^:]{0,25}: (.+)", clause[said[1] :])
    if later and not is_a_deed(words) and is_a_deed(later[1] or later[2]):
        return later[1] or later[2], said[0] if said else None
    if said:
        words = _before_the_result(words)
    parted = not said or bool(_PARTING.match(clause, len(words))) or said[0] != "worked"
    if is_a_deed(words) or (
        listed and parted and len(words.split()) > 1 and not (NO_DEED.match(words) or ONLY_SEEN.match(words))
    ):
        return words, said[0] if said else None
    return "", None


def _before_the_result(words: str) -> str:
    """In "Restarted it, and the lag" the last words belong to the result that follows."""
    verb = VERB.search(words)
    partings = list(_PARTING.finditer(words, verb.end() if verb else 0))
    plain = next((parting for parting in partings if parting[0].strip() not in (",", "(", "and")), None)
    last = plain or next(
        (p for p in partings if len(words[p.end() :].split()) <= 4 and ")" not in words[p.end() :]), None
    )
    return words[: last.start()] if last else words


def _settle(last: _Found, result: Result, passage: Passage, entry: int, sentence: str) -> None:
    """A result with no step of its own belongs to the step before it."""
    reach = _LATER_ENTRIES if passage.topic == "timeline" else 1 if passage.topic == "actions" else 0
    relapsed = last.result == "worked" and result != "worked" and entry == last.entry
    if last.passage.topic == passage.topic and entry - last.entry <= reach and (last.result is None or relapsed):
        last.result = result
        if sentence not in last.quote:
            last.quote = f"{last.quote} {'' if entry == last.entry else '… '}{sentence}"
