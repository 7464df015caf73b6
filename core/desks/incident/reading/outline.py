"""A postmortem as passages, each under the topic that its heading, label or key gives it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import count, islice
from typing import Any

import yaml

from core.desks.incident.reading.lines import is_troubled, level_of
from core.desks.incident.reading.topics import BRIEF, topic_of, topic_of_label
from core.evidence.dates import find_dates
from core.evidence.wording import capital
from core.intake.files import read_toml
from core.intake.tracebacks import EXCEPTION, is_frame

MAX_PASSAGES = 5000
_MOST_VALUES, _DEEPEST = 4 * MAX_PASSAGES, 8  # YAML's aliases can make a small text unfold without end
_TITLE_LENGTH = 140  # characters; a longer first line is the story's beginning

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_LINK_DEFINED = re.compile(r"(?m)^ {0,3}\[([^\]\n]+)\]: *<?https?://\S+ *$")
# A template's prompts stay in many postmortems: as a comment, or in italics or brackets right under a heading.
_PROMPT = re.compile(
    r"(?m)^<!--(?:(?!<!--)[\s\S])*?-->|^(?P<heading>##.*\n)\s*(?:> ?)?(?=(?:\S+\s){4}\S)"
    r"(?:(?P<mark>[*_])(?![*_ ])(?:(?!(?P=mark)|\n\n)[\s\S])+(?P=mark)|\[[^\[\]]+\]|<[^<>]+>)\.? *$(?!\n\S)"
)
_BULLET = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?)?")
_LABEL = re.compile(r"([A-Za-z][\w '’()/&-]{0,40}?)\s*(?::(?!//)| [-–—] )\s*(.*)")
TIME = re.compile(
    r"[\[(~ ]*(?:at )?(?:\d{4}-\d\d-\d\d[ T]*)?\d\d?:\d\d(?::\d\d)?Z?(?: ?[ap]m)?(?: (?-i:[A-Z]{2,3}T|"
    r"UTC))?[\]),]*\s*[-–—:|]?\s*",
    re.IGNORECASE,
)
QUOTED = re.compile(r'`([^`\n]+)`|"([^"\n]+)"|“([^”\n]+)”')
_STEP_KEYS = re.compile(
    r"actions?(?: taken)?|steps?|what.*|events?|description|text|tried|attempt|mitigation|name|details?"
)
_RESULT_KEYS = re.compile(r"results?|outcome|effect(?:ive)?|worked|helped|did it .*|success(?:ful)?|verdict")
_REMARK_KEYS = re.compile(r"what happened.*|notes?|comments?|observ\w+|impact|consequences?")


@dataclass(frozen=True)
class Passage:
    text: str
    where: str
    topic: str = ""
    code: bool = False
    result: str = ""  # what a column or key of its own says became of this step
    by: str = ""


def plain(text: str) -> str:
    """Without Markdown's emphasis, links and pictures. Backticks stay: they mark names."""
    text = re.sub(r"!\[[^\]]*\]\([^)]*\)|</?(?:img|iframe|br|details|summary|p|div|a|b)\b[^>]*>|<!--.*?-->", " ", text)
    text = re.sub(r"\[([^\[\]]+)\](?:\([^)]*\)|\[[^\]]*\])", r"\1", text)
    return " ".join(re.sub(r"\*\*|(?<!\w)__(?=\w+ )|(?<![\w*])[*_]([^*_`]+)[*_](?![\w*])", r"\1", text).split())


def sentences(text: str) -> list[str]:
    return re.split(
        r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\b\d\.)(?<!\bOn \d\d\.)(?<=[.!?])\s+(?=[A-Z`\"“]|[a-z]{3})", text
    )


def of_text(text: str, place: str = "line", topic: str = "") -> list[Passage]:
    passages: list[Passage] = []
    if match := _FRONT_MATTER.match(text):
        try:
            # YAML's base loader only ever makes text, lists and mappings.
            fields = read_toml(match[2]) if match[1] == "+++" else yaml.load(match[2], yaml.BaseLoader)
        except (yaml.YAMLError, ValueError, RecursionError):
            fields = None  # its lines are still read, as labels
        if isinstance(fields, dict):
            passages = of_fields(fields, "front matter")
            text = "\n" * match[0].count("\n") + text[match.end() :]
    defined = {name.casefold() for name in _LINK_DEFINED.findall(text)}
    text = _PROMPT.sub(lambda found: (found["heading"] or "").strip() + "\n" * found[0].count("\n"), text)
    text = _LINK_DEFINED.sub("", text)
    text = re.sub(r"(?<!\])\[([^\[\]]+)\](?![(\[])", lambda link: link[link[1].casefold() in defined], text)
    return [*passages, *_Reader(place, topic).read(text.split("\n"))][:MAX_PASSAGES]


def of_fields(fields: dict[Any, Any], place: str = "") -> list[Passage]:
    return [passage for passage in islice(_walk(fields, place, "", count()), MAX_PASSAGES) if passage.text]


def _walk(value: Any, place: str, topic: str, visited: Iterator[int]) -> Iterator[Passage]:
    if next(visited) >= _MOST_VALUES or place.count(",") > _DEEPEST:
        return
    if isinstance(value, list):
        for item in value:
            yield from _walk(item, place, topic, visited)
    elif isinstance(value, dict):
        cells = {str(key): str(cell) for key, cell in value.items() if isinstance(cell, str | int | float)}
        if topic in ("actions", "timeline", "worked", "fix", "remedy", "no_effect", "worse") and (
            step := _step(cells, place, topic)
        ):
            yield step
            return
        for key, inner in value.items():
            own = "" if topic in ("later", "cause", *BRIEF) else topic_of(str(key))
            if not (topic in ("people", "fixer") and key not in ("name", "handle") and "name" in value):
                yield from _walk(inner, f"{place}, {key}".lstrip(", "), own or topic, visited)
    elif isinstance(value, str | int | float | date):
        yield from _scalar(str(value), place, topic)


def _scalar(text: str, place: str, topic: str) -> Iterator[Passage]:
    if topic in ("logs", "signature"):
        yield from (Passage(line, place, topic, code=True) for line in text.split("\n"))
    elif "\n" in text:
        yield from (replace(passage, where=place) for passage in _Reader("", topic or "other").read(text.split("\n")))
    else:
        yield Passage(plain(text), place, topic or "other")


def _step(cells: dict[str, str], place: str, topic: str) -> Passage | None:
    """A row or an object with the action in one field, and perhaps its result in another."""
    named = {re.sub(r"[\W_]+", " ", key).strip().casefold(): plain(cell) for key, cell in cells.items()}
    action = next((cell for key, cell in named.items() if _STEP_KEYS.fullmatch(key) and cell), None)
    result = next((cell for key, cell in named.items() if _RESULT_KEYS.fullmatch(key)), "")
    remark = next((cell for key, cell in named.items() if _REMARK_KEYS.fullmatch(key) and cell != action), "")
    if action and remark and not result:
        action = f"{action.rstrip('.')}. {capital(remark)}"
    by = next((cell for key, cell in named.items() if key in ("who", "by", "owner", "actor", "person")), "")
    when = next((cell for key, cell in named.items() if re.match(r"time|date|when|at$", key)), "")
    return Passage(f"{when} {action}".strip(), place, topic, result=result, by=by) if action else None


def _unquoted(line: str) -> str:
    """A log line is often set off as a quotation, or between backticks."""
    return re.sub(r"^`([^`]+)`\s*$", r"\1", line.removeprefix("> "))


def _is_a_message(line: str, was_open: bool) -> bool:
    """Several words between backticks, in a paragraph of their own."""
    return not was_open and bool(re.fullmatch(r"`[^` ]+(?: [^` ]+){5,}`", line))


class _Reader:
    """Reads Markdown or plain text line by line, keeping track of the heading, label or table that it is under."""

    def __init__(self, place: str, topic: str) -> None:
        self._place = place
        self._headings: list[tuple[int, str]] = [(0, topic)]
        self._label = ""  # a label on a line of its own heads what follows
        self._label_depth = -1  # where it is an item of a list, that item's indent
        self._nested = False  # whether items stand deeper under it
        self._columns: list[str] = []
        self._open = False  # whether the next line may go on with the last passage
        self._titled = bool(topic)
        self._found: list[Passage] = []

    @property
    def _topic(self) -> str:
        return self._label or self._headings[-1][1]

    def read(self, lines: list[str]) -> list[Passage]:
        fenced = False
        for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
            where, bare = f"{self._place} {number}", line.strip()
            was_open, self._open = self._open, False
            self._columns = self._columns if "|" in bare or not bare else []
            if bare.startswith(("```", "~~~")) and bare.count("```") < 2:
                fenced = not fenced
            elif fenced:
                self._found.append(Passage(line, where, self._topic, code=True))
            elif self._is_logged(logged := _unquoted(line), was_open) or _is_a_message(bare, was_open):
                self._found.append(Passage(logged, where, self._topic, code=True))
            elif not re.search(r"\w", bare):
                continue
            elif heading := re.match(r"(#{1,6})\s*(.*)", bare):
                self._heading(len(heading[1]), plain(heading[2]), where)
            elif (
                re.fullmatch(r"={3,}|-{3,}", following.strip())
                and not was_open
                and len(bare) < 120
                and ": " not in bare
            ):
                self._heading(1 if "=" in following else 2, plain(bare), where)
            elif bare.startswith("|") or self._columns or re.fullmatch(r"[\s:-]+\|[\s:|-]+", following):
                self._row(bare, where, is_header=bool(re.fullmatch(r"[\s:|-]{3,}", following)))
            else:
                parts = re.split(r"(?<! ) +[|·•] +(?=\**[A-Z][\w -]{1,20}\**:)", line)
                for part in parts:
                    self._line(part, where, was_open and len(parts) == 1)
        return self._found

    def _is_logged(self, line: str, was_open: bool) -> bool:
        if re.fullmatch(r'\{ ?"[^"]+": ?.*\}', line.strip()):
            return True
        if (is_frame(line) and not topic_of(line.partition(":")[0])) or line.startswith("Traceback (most"):
            return True
        if (
            re.match(r"\s*(?:[-*+•#|]|\d+[.)]) ", line)
            or "`" in line
            or topic_of(line.partition(":")[0]) not in ("", "logs")
        ):
            return False
        last = self._found[-1] if self._found else Passage("", "")
        is_a_block = not was_open and is_troubled(line) and not line.rstrip().endswith(".")
        is_expected = is_a_block or last.code or last.text.endswith(":") or self._topic in ("logs", "signature")
        thrown = EXCEPTION.match(line.strip().removeprefix("Caused by: "))
        return bool(
            (line.startswith(("    ", "\t")) and is_expected)
            or (level_of(line[:60]) and not topic_of(line.partition(":")[0]) and self._titled)
            or (thrown and thrown[1] != "Error" and re.fullmatch(r"\S+(?:: .*)?", line.strip()))
        )

    def _heading(self, level: int, text: str, where: str) -> None:
        self._label, topic = "", topic_of(text)
        if not self._titled and (not topic or len(text.split()) > (3 if level == 1 else 5)):
            self._found.append(Passage(text, where, "title"))
            self._titled = True
            return
        self._titled = True
        if not topic and self._topic == "timeline" and find_dates(text):  # a day of it, at whatever level
            level = max(level, self._headings[-1][0] + 1)
        while self._headings[-1][0] >= level:
            self._headings.pop()
        above = self._headings[-1][1]
        label = _LABEL.fullmatch(text)
        if label and label[2] and topic_of(label[1]):
            topic = topic_of(label[1])
            self._found.append(Passage(label[2], where, topic))
        elif above == "timeline" and (not topic or TIME.match(text)):
            topic = above
            self._found.append(Passage(text, where, above))
        self._headings.append((level, above if above == "later" else topic or above))

    def _row(self, line: str, where: str, is_header: bool) -> None:
        cells = [plain(cell) for cell in line.strip("|").split("|")]
        of_steps = any(_RESULT_KEYS.fullmatch(name.casefold()) for name in self._columns)
        labelled = (
            len(cells) == 2 and self._topic not in ("timeline", "later") and not of_steps and topic_of_label(cells[0])
        )
        if is_header and not (labelled in BRIEF and not topic_of(cells[1])):
            self._columns = cells
        elif labelled:
            self._found.append(Passage(cells[1], where, labelled))
        else:
            step = _step(dict(zip(self._columns, cells, strict=False)), where, self._topic)
            if step and step.result and self._topic in ("", "summary"):
                step = replace(step, topic="actions")
            self._found.append(step or Passage(" ".join(cells), where, self._topic))

    def _line(self, line: str, where: str, was_open: bool) -> None:
        bullet = _BULLET.match(line)
        assert bullet
        text, listed = plain(line[bullet.end() :]), bool(bullet[0].strip(" \t>"))
        depth = len(line) - len(line.lstrip()) if listed else -1
        if listed and self._label and self._label_depth >= 0:
            self._label = "" if self._nested and depth <= self._label_depth else self._label
            self._nested = depth > self._label_depth
        label = _LABEL.fullmatch(text)
        topic = topic_of_label(label[1]) if label and self._headings[-1][1] != "later" else ""
        if self._topic == "timeline" and label and label[2] and topic in ("symptoms", "logs", "summary"):
            topic = ""
        stands_alone = not (label or was_open) and (not listed or bullet[0][0].isdigit())  # "2. Root cause"
        if stands_alone and len(text.split()) <= 4 and text[-1:] != "." and self._titled:
            topic = topic_of_label(text) if text[:1].isupper() else ""
        if topic and not (label and label[2]):
            self._label, self._label_depth, self._nested = topic, depth, False
        elif label and topic:
            self._labelled(label[2], where, topic, listed)
        elif was_open and not (listed or (label and label[1].istitle()) or TIME.match(text)):
            self._found[-1] = replace(self._found[-1], text=f"{self._found[-1].text} {text}")
            self._open = True
        elif text:
            is_a_field = label and label[1].istitle() and len(label[2]) < 12  # such as "Severity: SEV-2"
            titles = not (self._titled or is_a_field) and len(text) < _TITLE_LENGTH
            timed = TIME.match(text) and not text.startswith("At ") and self._topic in ("", "summary")
            self._found.append(Passage(text, where, "title" if titles else "timeline" if timed else self._topic))
            self._open, self._titled = not titles and self._topic not in (*BRIEF, "logs", "signature"), True

    def _labelled(self, text: str, where: str, topic: str, listed: bool) -> None:
        if topic == "result" and self._found:
            self._found[-1] = replace(self._found[-1], result=text)
            return
        if topic == "summary" and not self._titled and len(text) < _TITLE_LENGTH:
            topic = "title"
        self._found.append(Passage(text, where, topic))
        self._titled = self._titled or topic == "title"
        self._open = topic not in (*BRIEF, "logs", "signature")
        if not listed and topic not in BRIEF:
            self._label = ""
