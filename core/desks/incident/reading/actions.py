"""The steps that a postmortem lists. A result is sure only where it is stated as one, and is never read from prose."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from core.desks.incident.reading.outline import TIME, Passage, sentences
from core.desks.incident.reading.vocabulary import VERB
from core.desks.incident.records import Action, Quote, Result, stated_result
from core.evidence.wording import capital

MAX_ACTIONS, STEP_LENGTH = 30, 240
_MOST_TOLD = 12  # passages; of more, the last are kept, since a timeline ends with the recovery
_MOST_COMMANDS = 6  # lines
_HEADED: dict[str, Result] = {"worked": "worked", "fix": "worked", "no_effect": "no_effect", "worse": "worse"}
_RESPONSE = (*_HEADED, "remedy", "actions")
_MARKED = (
    re.compile(r"(?P<step>.+)(?: [-–—]+ | ?[-=]> ?| ?→ ?|: | [\[(]| (?=[✅❌✔]))(?P<mark>[^\])]{1,20})[\])]?\.?"),
    re.compile(r"\[?(?P<mark>[\w' ]{1,20}(?=[\]:])|[✅❌✔])[\]:]? +(?P<step>.+)"),
)
_SECOND_CLAUSE = re.compile(r"(?i)[,;:(—–] |\(| - |\b(?:but|which|until|not|never|without)\b|n['’]t")


def find_actions(passages: Sequence[Passage]) -> list[Action]:
    prose = [passage for passage in passages if not passage.code and len(passage.text) <= STEP_LENGTH]
    sizes = Counter(passage.topic for passage in passages)
    crossed = any("❌" in passage.text for passage in prose)  # with no cross to set it against, a tick may say "done"
    found = (_action(passage, sizes[passage.topic] == 1, crossed) for passage in prose)
    return list(dict.fromkeys(action for action in found if action))[:MAX_ACTIONS]


def find_told(passages: Sequence[Passage], actions: Sequence[Action]) -> list[Quote]:
    """Whole passages, since the sentence after a step often takes it back."""
    prose = [passage for passage in passages if not passage.code and not TIME.fullmatch(passage.text)]
    places = (_RESPONSE, ("timeline",), ("summary", ""))
    found = next(filter(None, ([passage for passage in prose if passage.topic in topics] for topics in places)), [])
    sure = {action.quote for action in actions if action.counts}
    told = [one for one in found if _quote(one) not in sure][-_MOST_TOLD:]
    return [Quote(text=_quote(one) + _announced(one, passages), where=one.where) for one in told]


def _announced(passage: Passage, passages: Sequence[Passage]) -> str:
    """The commands to which a passage leads with its colon."""
    block = takewhile(lambda one: one.code, passages[passages.index(passage) + 1 :] if passage.text[-1:] == ":" else ())
    lines = [f" `{one.text.strip()[:STEP_LENGTH]}`" for one in block if one.text.strip()]
    return "".join(lines[:_MOST_COMMANDS]) + " …" * (len(lines) > _MOST_COMMANDS)


def _action(passage: Passage, alone: bool, crossed: bool) -> Action | None:
    if passage.topic not in (*_RESPONSE, "timeline"):
        return None
    text = passage.text[timed.end() :] if (timed := TIME.match(passage.text)) else passage.text
    result, sure = _HEADED.get(passage.topic), False
    marks = (found for form in _MARKED if (found := form.fullmatch(text)) and stated_result(found["mark"]))
    if passage.result:
        result = stated_result(passage.result, in_a_column=True)
        sure = bool(result)
    elif marked := next(marks, None):
        text, result = marked["step"], stated_result(marked["mark"])
        sure = result != "worked" or (_is_one_clause(text) and (crossed or marked["mark"][0].isalpha()))
    elif passage.topic == "timeline" or not VERB.search(" ".join(text.split()[:3])):
        return None
    else:  # what stands under "Fix" beside other steps may be one that led nowhere
        sure = bool(result and VERB.match(text)) and _is_one_clause(text) and (alone or passage.topic != "fix")
    if not (text := text.strip(" .:")):
        return None
    return Action(
        text=capital(text) if VERB.match(text) else text, result=result if result and sure else "unknown",
        by=passage.by, quote=_quote(passage), where=passage.where, status="sure" if sure else "to_check",
    )  # fmt: skip


def _is_one_clause(text: str) -> bool:
    return len(sentences(text)) == 1 and not _SECOND_CLAUSE.search(re.sub(r"`[^`]*`|\S\(\S*\)", "", text))


def _quote(passage: Passage) -> str:
    return f"{passage.text}: {passage.result}" if passage.result else passage.text
