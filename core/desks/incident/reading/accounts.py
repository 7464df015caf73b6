"""What a postmortem says, each part with its quotation. What it does not say stays empty."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import NamedTuple

from core.desks.incident.reading import outline
from core.desks.incident.reading.actions import STEP_LENGTH, find_actions, find_told
from core.desks.incident.reading.alerts import SERVICE_LENGTH, service_in
from core.desks.incident.reading.dates import day_in, day_of_incident
from core.desks.incident.reading.lines import is_troubled, level_of, statuses
from core.desks.incident.reading.logs import KEPT_LENGTH
from core.desks.incident.reading.outline import Passage, sentences
from core.desks.incident.reading.terms import spaced
from core.desks.incident.records import Action, Quote, Story
from core.evidence.dates import find_dates
from core.intake.dates import DateOrder

# What is kept of each part. A record is read on every triage, and goes whole into a model's budget.
_TITLE_LENGTH, _SYMPTOM_LENGTH, _CAUSE_LENGTH = 200, 400, 700
_MOST_LOG_LINES, _MOST_SYMPTOMS, _MOST_CAUSE_SENTENCES, _MOST_PEOPLE = 80, 5, 4, 20
_NAME_WORDS = 4
_BECAUSE = (
    r"(?:(?:was|were|is|being) )?(?:caused by|due to|because(?: of)?|triggered by|as a result of|traced (?:back )?to|"
    r"owing to)"
)
_SO = (
    r"(?:which |that |this )?(?:caus(?:ed|ing|es)|result(?:ed|ing) in|l(?:ed|eading) to|meant that|"
    r"(?<!was )(?<!were )(?<!ly )triggered)"
)
_EFFECT_FIRST = re.compile(rf"\b{_BECAUSE}\b", re.IGNORECASE)
_CAUSE_FIRST = re.compile(rf"\b{_SO}\b(?! by)", re.IGNORECASE)
_NAMES_THE_CAUSE = re.compile(r"(?i)\b(?:cause|culprit|reason|trigger) (?:was|is|turned out)\b")
_LEADS_TO_A_LOG = re.compile(r"(?i)\b(?:logs?|logged|show(?:ed|s|ing)|following|this|these|output|saw):$")
_UNKNOWN = re.compile(
    r"^\W*(?:unknown|tbd|tbc|n/?a|none|todo|not (?:yet )?(?:known|found))\W*$|"
    r"cause (?:is|was|remains) (?:still )?(?:unknown|unclear|not)|^\W*$",
    re.I,
)
_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False}
_LOADS_DATA = re.compile(
    r"\b(?:etl|elt|airflow|dagster|dbt|fivetran|airbyte|warehouse (?:load|sync)\w*|ingest\w*|loader|spark job|"
    r"(?:data|analytics|events?|reporting|orders|sales) (?:pipeline|load|feed)|"
    r"(?:nightly|daily|hourly) (?:\w+ )?(?:load|export|import))\b"
)
_SUFFERING = re.compile(
    r"\b(?:down|outage|unavailable|unable|stopped|stuck|missing|not (?:be|\w+(?:ing|ed))|n't|delay|lag|degrad|"
    r"disrupt|crash|"
    r"broke|latency|spike|full\b|unresponsive|not ?ready|oom|out of memory|backlog|behind|[45]\d\ds?\b|5xx|wait times)",
    re.IGNORECASE,
)


class _Told(NamedTuple):
    passage: Passage
    sentence: str


@dataclass
class _Sources:
    quotes: dict[str, tuple[Quote, ...]] = field(default_factory=dict)
    to_check: list[str] = field(default_factory=list)

    def cite(self, part: str, passage: Passage, words: str | None = None, sure: bool = True) -> None:
        quote = Quote(text=(words or passage.text)[:_CAUSE_LENGTH], where=passage.where)
        self.quotes[part] = (*self.quotes.get(part, ()), quote)
        self.to_check += [] if sure or part in self.to_check else [part]


def account_of(key: str, name: str, text: str, passages: list[Passage], order: DateOrder | None) -> Story:
    prose, sources = [passage for passage in passages if not passage.code], _Sources()
    heading = next(_under(prose, "title"), None)
    title = (heading.text if heading else re.sub(r"[-_]+", " ", key))[:_TITLE_LENGTH]
    day, ended = _dates(sources, name, prose, order)
    cause, symptoms = _cause(sources, prose), _symptoms(sources, prose, heading)
    service, actions = _service(sources, prose, heading), find_actions(passages)
    people, logs = _people(sources, prose, actions), list(islice(_logs(passages), _MOST_LOG_LINES))
    stated = {topic: next((p.text for p in _under(prose, topic)), "") for topic in ("trigger", "pipeline", "repeats")}
    pipeline = _YES_OR_NO.get(stated["pipeline"].casefold(), loads_data(service, title))
    return Story(
        title=title, date=day, ended=ended, service=service, symptoms=tuple(symptoms), cause=cause, text=text,
        actions=tuple(actions), told=tuple(find_told(passages, actions)), people=tuple(people), pipeline=pipeline,
        logs=tuple(line for _, line in logs), trigger=stated["trigger"][:_CAUSE_LENGTH],
        stated_signature=tuple(line.strip() for topic, line in logs if topic == "signature"),
        repeats=stated["repeats"][:_TITLE_LENGTH], quotes=sources.quotes, to_check=tuple(sources.to_check),
    )  # fmt: skip


def loads_data(service: str, title: str) -> bool:
    return bool(_LOADS_DATA.search(spaced(f"{service} {title}")) or re.search(r"[-_]pipeline$", service))


def _under(passages: Sequence[Passage], *topics: str) -> Iterator[Passage]:
    return (passage for topic in topics for passage in passages if passage.topic == topic and passage.text)


def _told(passages: Sequence[Passage], *topics: str) -> list[_Told]:
    return [_Told(passage, sentence) for passage in _under(passages, *topics) for sentence in sentences(passage.text)]


def _dates(
    sources: _Sources, name: str, prose: list[Passage], order: DateOrder | None
) -> tuple[date | None, date | None]:
    if not (found := day_of_incident(name, prose, order)):
        return None, None
    began, passage, sure = found
    sources.cite("date", passage, next((s for s in sentences(passage.text) if find_dates(s)), None), sure)
    ends = (day_in(passage, prose, name, order) for passage in _under(prose, "ended"))
    return began, next((day for day in ends if day and day >= began), None)


def _logs(passages: list[Passage]) -> Iterator[tuple[str, str]]:
    """Each line with its topic."""
    for passage in passages:
        if passage.topic in ("later", "lessons"):
            continue
        quoted = ["".join(found) for found in outline.QUOTED.findall(passage.text)]
        if passage.code:
            lines = [passage.text.rstrip()] if passage.text.strip() else []
        elif passage.topic in ("signature", "logs") or (passage.topic == "symptoms" and level_of(passage.text[:60])):
            lines = quoted if quoted and passage.text.count("=") < 2 else [passage.text]
        else:
            lines = [
                words
                for words in quoted
                if len(words.split()) >= 3
                and (is_troubled(words) or _SUFFERING.search(words) or passage.topic == "symptoms")
            ]
        yield from ((passage.topic, line[:KEPT_LENGTH]) for line in lines)


def _cause(sources: _Sources, prose: list[Passage]) -> str:
    """From its own section. With none, the first sentence that says what caused what is proposed."""
    stated = _told(prose, "cause") or _told(prose, "trigger")
    story = _told(prose, "summary", "", "symptoms", "impact", "fault", "timeline", "title")
    causal = (
        one for form in (_NAMES_THE_CAUSE, _EFFECT_FIRST, _CAUSE_FIRST) for one in story if form.search(one.sentence)
    )
    # A longer section may open with background or with its template's question, or go on to take itself back.
    sure = len({one.passage for one in stated}) == 1 and len(stated) <= _MOST_CAUSE_SENTENCES
    cause = ""
    for passage, sentence in stated[:_MOST_CAUSE_SENTENCES] or islice(causal, 1):
        if _UNKNOWN.search(sentence):
            break
        if not cause or len(cause) + len(sentence) < _CAUSE_LENGTH:
            cause = f"{cause}{'.' * (cause[-1:] not in '.:!?')} {sentence}".strip()[:_CAUSE_LENGTH]
            sources.cite("cause", passage, sentence, sure and not sentence.endswith(("?", ":")))
    return cause


def effect_in(sentence: str) -> str:
    """The half of a sentence that says what was seen, without the half that says why."""
    if because := _EFFECT_FIRST.search(sentence):
        sentence = sentence[: because.start()]
    elif caused := list(_CAUSE_FIRST.finditer(sentence)):
        sentence = sentence[caused[-1].end() :]
    return re.split(r",? (?:after|following|during|when|fixed by) ", sentence)[0].strip(" ,.:")


def _symptoms(sources: _Sources, prose: list[Passage], title: Passage | None) -> list[str]:
    """From their own section; else from the title and the summary; else from the timeline's first bad news."""
    symptoms: list[str] = []

    def keep(passage: Passage, sentence: str, seen: str) -> None:
        symptoms.append(seen[:_SYMPTOM_LENGTH])
        sources.cite("symptoms", passage, sentence)

    for passage, sentence in _told(prose, "symptoms"):
        is_an_opening = _LEADS_TO_A_LOG.search(sentence) and not _suffers(sentence)
        if len(symptoms) < _MOST_SYMPTOMS and not (is_an_opening or _UNKNOWN.search(sentence)):
            keep(passage, sentence, sentence)
    if any(_suffers(re.sub(r"`[^`]*`", "", seen)) for seen in symptoms):  # "Detection" may say only who saw it
        return symptoms
    if title and _suffers(seen := effect_in(title.text)):
        keep(title, title.text, seen)
    effects = [(told, effect_in(told.sentence)) for told in _told(prose, "summary", "", "impact")]
    hurting = [(told, seen) for told, seen in effects if _suffers(seen) and not _NAMES_THE_CAUSE.search(seen)]
    for told, seen in hurting[:2]:
        keep(*told, seen)
    for passage in _under(prose, "timeline"):
        if not symptoms and _suffers(seen := outline.TIME.sub("", sentences(passage.text)[0], 1)):
            keep(passage, passage.text, seen)
    return symptoms


def _suffers(words: str) -> bool:
    return bool(_SUFFERING.search(words) or is_troubled(words) or statuses(words))


def _service(sources: _Sources, prose: list[Passage], title: Passage | None) -> str:
    for passage in _under(prose, "service"):
        name = re.split(r"[,;(]|: | and | [-–—] ", passage.text)[0].strip("`[]\"'. ")[:SERVICE_LENGTH]
        # Under such a heading there may also stand a sentence, a count, or a list of what became of each.
        is_a_name = len(name.split()) <= _NAME_WORDS and not re.match(r"\d+ |[^,;(]*: ", passage.text)
        sources.cite("service", passage, sure=is_a_name)
        return name
    for passage in _under(prose, "title", "symptoms", "summary", ""):
        text = passage.text if passage is title else sentences(passage.text)[0]
        if name := service_in([effect_in(text).replace("`", "")]):
            sources.cite("service", passage, text, sure=False)
            return name
    for passage in _under(prose, "category"):
        sources.cite("service", passage)
        return passage.text[:SERVICE_LENGTH]
    return ""


def _people(sources: _Sources, prose: list[Passage], actions: list[Action]) -> list[str]:
    """Those who fixed it come first. A label that names a step and no person adds to `actions`."""
    fixers: list[str] = []
    others: list[str] = []
    for passage in _under(prose, "fixer", "people"):
        if names := _names_in(passage.text):
            (fixers if passage.topic == "fixer" else others).extend(names)
            sources.cite("people", passage)
        elif passage.topic == "fixer" and not _UNKNOWN.search(passage.text):  # "Resolved by: rolling back"
            actions.append(
                Action(text=passage.text[:STEP_LENGTH], quote=passage.text, where=passage.where, status="to_check")
            )
    for action in (action for action in actions if action.by):
        (fixers if action.result == "worked" else others).append(action.by)
    return list(dict.fromkeys([*fixers, *others]))[:_MOST_PEOPLE]


def _names_in(text: str) -> list[str]:
    listed = re.sub(r"\([^()]*\)|^[\w -]+: |^\w+ by | [-–—] .*", "", text)  # without roles and remarks
    names = [name.strip(" .`[]\"'") for name in re.split(r"[,;/&]| and ", listed)]
    return [
        name
        for name in names
        if 0 < len(name.split()) <= 4 and not _UNKNOWN.search(name) and not re.match(r"[a-z]+ing ", name)
    ]
