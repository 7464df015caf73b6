"""Finds secrets in code, offline, and puts a placeholder in the place of each.

Everything after intake works on the masked text, so no report, record or prompt can hold a secret.
A placeholder is a valid name and adds no line, so masked code parses as it did.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from core.desks.code.case import Secret
from core.desks.code.reading.secret_names import is_credential, is_made_up, is_placeholder, looks_live
from core.evidence.digests import digest
from core.evidence.redaction import MASK, redact, secrets_in
from core.evidence.secret_forms import BY_NAME, BY_PLACE

PLACEHOLDER = re.compile(r"REDACTED_\d+_")

_KEYWORDS = ("pass", "pw", "secret", "token", "key", "credential")
_KEYWORD = r"\w{2,34}+"
_LITERAL = r"""[bru]?(?P<quote>\"\"\"|'''|["'`])(?P<value>(?:\\.|(?!(?P=quote))[^\n\\]){1,4000})(?P=quote)"""
_ASSIGNED = re.compile(
    rf"""{_KEYWORD}(?P<sign>["'\]]{{0,2}}(?:[ ]*:[ ]*[\w\[\]|. ]{{1,40}}?(?=[ ]*=))?[ \t]*(?::=|[=!]==?|=>|=|:)
    |["']\)?[ ]*(?:,|or\b)|[ ]*(?:\|\||\?\?))\s{{0,40}}(?:\(\s{{0,40}})?{_LITERAL}""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE = re.compile(rf"{_KEYWORD}[ \t]*[=:][ \t]*(?P<value>[^\s\"'`;&,(){{}}\[\]\\]{{3,500}})(?![^\s\"'`;&])", re.I)
_LOGIN = re.compile(
    rf"""\((?:(?<=auth=\()|(?<=auth = \()|(?<=Auth\()|(?<=\.login\())"""
    rf"""\s*(?:["'][^"'\n]{{0,99}}["']|[\w.]{{1,99}}),\s*{_LITERAL}"""
)
_IN_ADDRESS = re.compile(r"://[^\s:/@\"']{0,100}:(?P<value>[^\s/\"'`]{1,200})@[\w{$\[]")
_IN_HEADER = re.compile(r"B(?:earer|asic) (?P<value>(?=[\w.~+/-]*[\d=])[\w.~+/=-]{12,})")
_PRIVATE_KEY = re.compile(r"-----BEGIN[A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(.{0,12000}?)(?:-----END|\Z)", re.DOTALL)
_LONG_RUN = re.compile(r"[\w+/=.:-]{20,}", re.ASCII)
_RANDOM = 3.3  # bits a character; random hex digits have about 3.7
_DETECTORS = (
    "AWSKeyDetector AzureStorageKeyDetector DiscordBotTokenDetector GitHubTokenDetector GitLabTokenDetector "
    "MailchimpDetector OpenAIDetector PypiTokenDetector SendGridDetector SlackDetector SquareOAuthDetector "
    "StripeDetector TelegramBotTokenDetector TwilioKeyDetector"
)


@dataclass(frozen=True)
class _Span:
    start: int
    end: int
    kind: str  # blank for what is masked to be safe, and not reported
    name: str = ""
    certain: bool = False


class Vault:
    """The placeholders of one submission, and the values that they stand for."""

    def __init__(self, taken: str = "") -> None:
        self.values: dict[str, str] = {}
        self._placeholders: dict[str, str] = {}
        self._taken = set(PLACEHOLDER.findall(taken))
        self._reported: set[str] = set()

    def mask(
        self, text: str, code: bool = True, suspect_lines: frozenset[int] = frozenset()
    ) -> tuple[str, list[Secret]]:
        """`suspect_lines` are those on which another tool saw a secret."""
        pieces: list[str] = []
        secrets: dict[int, Secret] = {}
        done, line = 0, 1
        spans = [*_by_form(text), *_by_name(text, code), *_by_place(text, code), *_on_lines(text, suspect_lines)]
        for span in _apart(spans):
            value = text[span.start : span.end]
            placeholder = value if PLACEHOLDER.fullmatch(value) else self._placeholder(value)
            line += text.count("\n", done, span.start)
            pieces += [text[done : span.start], placeholder]
            done = span.end
            if span.kind and not is_made_up(value):
                self._reported.add(value)
                mark = digest(value, 3)
                found = Secret(
                    line=line,
                    placeholder=placeholder,
                    kind=span.kind,
                    name=span.name,
                    certain=span.certain,
                    mark=mark,
                    plain=bool(re.fullmatch(r"[A-Za-z_-]{1,16}", value)),
                    live=looks_live(span.name, value, span.certain),
                )
                secrets[span.start] = found
        return "".join([*pieces, text[done:]]), list(secrets.values())

    def mask_repeats(self, text: str) -> str:
        """A value that was a secret in one place is one everywhere, unless it is an ordinary word or number."""
        for value in self._reported:
            if len(value) >= 6 and value in text and not re.fullmatch(r"[A-Za-z_.]+|\d+|REDACTED_\d+_", value):
                text = re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", self._placeholders[value], text)
        return text

    def _placeholder(self, value: str) -> str:
        if value not in self._placeholders:
            number = len(self.values) + 1
            while (placeholder := f"REDACTED_{number}_") in self._taken or placeholder in self.values:
                number += 1
            self._placeholders[value], self.values[placeholder] = placeholder, value
        return self._placeholders[value]


def masked(*texts: str) -> list[str]:
    """Texts that belong together, such as a fix's before and after, with no way back."""
    vault = Vault("\n".join(texts))
    once = [vault.mask(text)[0] for text in texts]
    return [vault.mask_repeats(text) for text in once]


def unmasked(text: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: values.get(found[0], found[0]), text) if values else text


def _apart(spans: list[_Span]) -> list[_Span]:
    """Spans that overlap become one, which is of the surest kind among them."""
    merged: list[_Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            last = merged.pop()
            best = max(last, span, key=lambda one: (one.certain, bool(one.kind)))
            span = _Span(last.start, max(last.end, span.end), best.kind, last.name or span.name, best.certain)
        merged.append(span)
    return merged


def _by_form(text: str) -> Iterator[_Span]:
    for key in _PRIVATE_KEY.finditer(text):
        rows = re.finditer(r"(?<!\\)[A-Za-z0-9+/=]{16,}", key[1])
        for number, row in enumerate(rows):
            kind = "" if number else "private key"
            yield _Span(key.start(1) + row.start(), key.start(1) + row.end(), kind, certain=not number)
    for run in _LONG_RUN.finditer(text):
        if re.search(r"\d", run[0]) or run[0].startswith(("AKIA", "ASIA")):
            yield from _token(text, run)
    for pattern, kind in ((_IN_ADDRESS, "password in an address"), (_IN_HEADER, "token"), (_LOGIN, "password")):
        for found in pattern.finditer(text):
            if not is_placeholder(found["value"]):
                example = found["value"].lower() in ("password", "pass", "passwd", "pwd", "pw", "token")
                yield _Span(*found.span("value"), "" if example else kind)


def _by_place(text: str, code: bool) -> Iterator[_Span]:
    """What the shared masker finds. In code that is only what stands in a string or a comment, and is no template."""
    for start, end in secrets_in(text, BY_PLACE if code else (*BY_PLACE, *BY_NAME)):
        before, value = _name_at(text, start)[1], text[start:end]
        in_words = before.count('"') % 2 or before.count("'") % 2 or re.search(r"(?:^|\s)(?:#|//)", before)
        if (in_words or not code) and not is_placeholder(value) and not re.search(r"[{}$\\]|%[(s]", value):
            yield _Span(start, end, "")


def _token(text: str, run: re.Match[str]) -> Iterator[_Span]:
    start, word = run.start(), run[0][:4000]
    for kind, pattern in _detectors():
        # Inside a longer run of letters, such as an encoded file, the form of a key is chance.
        if (found := pattern.search(word)) and not word[: found.start()][-1:].isalnum():
            tail = re.match(r"[\w-]*", word[found.end() :])
            yield _Span(start + found.start(), start + found.end() + len(tail[0] if tail else ""), kind, certain=True)
            return
    label = re.match(r"(?:[\w.-]+[=:](?=[^=/]))?", word)
    skipped = label.end() if label else 0
    if MASK in redact(word[skipped:]):
        yield _Span(start + skipped, run.end(), "access token", certain=True)
    elif (
        len(word) >= 32
        and text[start - 1 : start] in "\"'"
        and _entropy(word) > _RANDOM
        and not re.search("[.:_]", word)
    ):
        yield _Span(start, run.end(), "")


def _by_name(text: str, code: bool) -> Iterator[_Span]:
    places = _keywords(text)
    for found in filter(None, (_ASSIGNED.match(text, place) for place in places)):
        name, before = _name_at(text, found.start())
        sign = found["sign"].strip("\"']) ")
        if sign in (",", "or") and not re.search(r"(?i)(?:env\w*|get|setdefault|config)\(\s*[\"']$", before):
            continue
        if sign == ":" and re.search(r"(?:\?|\bcase|\bif|==|\bin) *[\"']?[\w.]*$", before):
            continue
        if is_credential(name, found["value"], compared="=" in sign[1:] and sign != ":=" and ":" not in sign):
            yield _Span(*found.span("value"), "credential", name)
    for found in filter(None, (_BARE.match(text, place) for place in places)):
        name, before = _name_at(text, found.start())
        if is_credential(name, found["value"]) and (not code or _in_words(before, found[0], found["value"])):
            yield _Span(*found.span("value"), "credential", name)


def _keywords(text: str) -> list[int]:
    """Where one starts. This is many times quicker than a search that ignores case."""
    lower = text.encode("ascii", "replace").decode().lower()
    return [found.start() for word in _KEYWORDS for found in re.finditer(word, lower)]


def _in_words(before: str, setting: str, value: str) -> bool:
    """In code, `password=abc` holds a secret only inside a connection string or a comment."""
    if re.fullmatch(r"[A-Za-z_.:]+", value):
        return False
    quoted = before.count('"') % 2 or before.count("'") % 2
    return bool((quoted and " " not in setting) or re.search(r"(?:^|\s)(?:#|//)", before))


def _name_at(text: str, place: int) -> tuple[str, str]:
    """The whole name that a keyword is part of, and what comes before it on its line."""
    line = text[max(0, place - 300) : place].rpartition("\n")[2]
    before = line.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
    rest = re.match(r"\w+", text[place : place + 60])
    return line[len(before) :] + (rest[0] if rest else ""), before


def _on_lines(text: str, lines: frozenset[int]) -> Iterator[_Span]:
    offset = 0
    for number, line in enumerate(text.split("\n") if lines else (), 1):
        for found in re.finditer(rf"{_LITERAL}(?!\s*[:\]])", line) if number in lines else ():
            if len(found["value"]) >= 4 and "{" not in found["value"]:
                yield _Span(offset + found.start("value"), offset + found.end("value"), "")
        offset += len(line) + 1


def _entropy(word: str) -> float:
    return -sum(count / len(word) * math.log2(count / len(word)) for count in Counter(word).values())


@cache
def _detectors() -> list[tuple[str, re.Pattern[str]]]:
    """Only the patterns of detect-secrets are used: its scanner would try a key against its issuer."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    return [
        (kind, pattern)
        for kind, plugin in get_mapping_from_secret_type_to_class().items()
        if plugin.__name__ in _DETECTORS.split()
        for pattern in plugin.denylist
    ]
