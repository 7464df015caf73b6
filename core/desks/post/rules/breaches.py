"""A text held to the checks, and to its network's limits. Everything is counted on the text as it would be posted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import parse_qsl

import regex

from core.desks.post.reading import text as parts
from core.desks.post.reading.matching import fold, has_words, holds, stands, untagged
from core.desks.post.reading.meanings import word_lists
from core.desks.post.reading.text import Span, matching
from core.desks.post.reading.topics import OFFER, is_about
from core.desks.post.reading.words import days_in, with_dates
from core.desks.post.records.checks import MIDNIGHT, Check, clock, singular
from core.desks.post.records.levels import DAYS, WEEKEND, format_family, part_of
from core.desks.post.records.networks import Network, networks
from core.evidence.dates import MONTHS, find_dates
from core.evidence.wording import listed

PRICE = (
    r"(?i)(?:\p{Sc}|\b(?:rs\.?|usd|eur|gbp|inr)) ?\d(?:[\d.,]*\d)?"
    r"|(?<![\d.,])\d(?:[\d.,]*\d)? ?(?:\p{Sc}|(?:usd|eur|gbp|inr|dollars?|euros?|pounds?|quid|bucks"
    r"|rupees?|rs|cents?|p)\b|/-)"
)
_FINDERS: dict[str, Callable[[str], Sequence[Span]]] = {
    "hashtags": parts.hashtags,
    "inline hashtags": lambda text: [s for s in parts.hashtags(text) if has_words(text[s.end :])],
    "capitalised hashtags": lambda text: [s for s in parts.hashtags(text) if s.text != s.text.lower()],
    "emojis": parts.emojis,
    "links": parts.links,
    "@mentions": parts.mentions,
    "exclamation marks": lambda text: matching("[!！‼❗❕]", text),
    "questions": lambda text: matching(r"[?？]+(?![\w=])", text),
    "em dashes": lambda text: matching("—", text),
    "capitalised words": lambda text: matching(r"(?<![#@\w])(?:\p{Lu}{4,}|\p{Lu}{2,}(?= \p{Lu}{2,}\b))\b", text),
    "prices": lambda text: matching(PRICE, text),
    "discounts": lambda text: matching(rf"(?i)(?<!\w)(?:{OFFER})(?!\w)", text),
    "characters": lambda text: matching(r"\X", text),
    "words": lambda text: matching(r"(?<!\S)[^\s\p{L}\p{N}]*+[\p{L}\p{N}]\S*", text),
    "sentences": lambda text: [s for s in parts.sentences(text) if regex.search(r"\p{L}", untagged(s.text))],
    "lines": lambda text: matching(r"\S.*", text),
    "paragraphs": lambda text: matching(r"\S.*(?:\n.*\S.*)*", text),
    "first-line characters": lambda text: matching(r"\X", text.strip().partition("\n")[0]),
    "swear words": lambda text: _listed("swear words", text),
    "shortened links": lambda text: _listed("shortened links", text),
    "calls to action": lambda text: _listed("calls to action", text, _CLAUSE_BEGINS, r"[^.!?\n]*"),
}
COUNTABLE = tuple(_FINDERS)
_CLAUSE_BEGINS = r"(?<=(?:^|[^\w\s'’#@-]|\n| -)\s*(?:(?:so|and|or|please|just) )?)"
_PERCENT_OFF = regex.compile(
    r"(?i)(?|(\d+(?:\.\d+)?) ?(?:%|per ?cent)[ -]?(?:off|discount|reduction|sale|cheaper|savings?)\b"
    r"|(?:\b(?:save|saving|discount(?:ed)?|reduced|sale)\b:?(?: (?:of|by|up to|an extra))* |(?<!\w)[-−])"
    r"(\d+(?:\.\d+)?) ?(?:%|per ?cent))|\b(?:half[- ](?:price|off)|(?:two|2)[- ]for[- ](?:one|1)|bogo)\b"
)
_PATTERN_SECONDS = 0.5
_SHOWN = (
    "swear words",
    "shortened links",
    "emojis",
    "prices",
    "discounts",
    "links",
    "capitalised words",
    "inline hashtags",
    "capitalised hashtags",
)
_SAYS_CLOSED = regex.compile(
    r"(?i)(?<!(?:not|n['’]t|never|no longer) (?:be )?)\b(?:closed|closure|shuts?|"
    r"clos(?:es?|ing)(?! (?:at|early|late|to|by|out|friends?)\b)(?<!(?:so|too|up|keep \w+) close))\b"
    r"|(?:\bnot|n['’]t|\bnever) (?:be )?open\b|\b(?:days? off|rest day|day of rest|we rest|resting)\b"
    r"|\b(?:last|since|past|except|apart from|but not) (?:on |for )?\w+days?\b"
)
_BREATHS = regex.compile(
    r"(?i);|,? (?:but|so)\b|, (?=see|come|back|open)| and (?=back|open)| [-–—] (?!\w+day)"
    r"|(?:,| and| \() ?(?=(?:we\W?(?:a?re)? )?(?:closed|shut) (?:on )?\w+day)"
)
_EVERY_DAY = regex.compile(
    r"(?i)\b(?:open|see you|come|visit|here|serving)\b.{0,25}\b(?:every ?day|daily|(?:7|seven) days|all week)\b"
)


@dataclass(frozen=True)
class Setting:
    """What is known of a post besides its text."""

    about: str = ""  # the brief
    day: str | None = None  # the weekday that it goes out on
    on: date | None = None
    minute: int | None = None  # on the brand's clock
    format: str | None = None


def found(what: str, text: str) -> list[Span]:
    return list(_FINDERS[what](text))


def breach(check: Check, text: str, setting: Setting) -> str | None:
    """How the text breaks the check, if it does."""
    if not is_called_for(check, text, setting):
        return None
    match check.kind:
        case "spelling":
            return _misspelled(check.terms, text)
        case "discount":
            over = [m[0] for m in _PERCENT_OFF.finditer(text) if float(m[1] or 50) > (check.most or 0)]
            return f"it offers “{over[0]}”" if over else None
        case "link_tags":
            return _untagged(check.terms, text)
        case "pattern":
            return _matched(check, text)
        case "avoid" | "hours":
            return _mistimed(check, setting)
        case "count":
            return _misplaced(check, text) if check.place else _miscounted(check, text)
        case "ban":
            return _banned(check, text)
        case "require":
            wanted = listed([f"“{term}”" for term in check.terms], "or")
            if not any(stands(text, term, check.place) for term in check.terms):
                return f"it does not {f'{check.place} with' if check.place else 'hold'} {wanted}"
        case "closed":
            return _invitation(check.terms, text, setting.day)
    return None


def unusable(check: Check) -> str | None:
    """Why code could not hold a draft to a check that a person or a model put together."""
    bounded = check.kind in ("count", "hours", "discount")
    if check.kind == "count" and check.what not in COUNTABLE:
        return f"Code cannot count {check.what}. It counts: {', '.join(COUNTABLE)}."
    if bounded and check.most is None and (check.least is None or check.kind == "discount"):
        return "The check needs a number."
    if bounded and not 0 <= (check.least or 0) <= (check.most if check.most is not None else check.least or 0):
        return "The least cannot be above the most, or below zero."
    if not all(map(str.strip, (*check.terms, *check.spared, *check.when))):
        return "A check cannot be about a blank."
    if not (bounded or check.terms or check.kind == "allow"):
        return "The check needs at least one word, day or format."
    if unknown := set(check.networks) - networks().keys():
        return f"There is no network {min(unknown)}."
    if check.kind == "pattern":
        try:
            regex.compile(check.terms[0])
        except regex.error as error:
            return f"That is not a regular expression: {error}."
    return None


def _listed(name: str, text: str, before: str = "", after: str = "") -> list[Span]:
    return matching(rf"(?i){before}\b(?:{'|'.join(word_lists()[name].words)})(?!\w){after}", text)


def _misspelled(spellings: Sequence[str], text: str) -> str | None:
    """Hashtags, handles and addresses have spellings of their own."""
    prose = regex.sub(r"\S*[#@]\S+", "|", parts.without(text, list(parts.links(text))))
    forms = [r"[ -]?".join(map(regex.escape, regex.findall(r"\p{Lu}?[^\p{Lu}\s-]+|\p{Lu}+", one))) for one in spellings]
    # A word in small letters may take a capital, unless the rule names that as wrong.
    right = {spellings[0], *({spellings[0].capitalize()} - set(spellings) if spellings[0].islower() else ())}
    wrong = [s.text for s in matching(rf"(?i)(?<!\w)(?:{'|'.join(forms)})(?!\w)", prose) if s.text not in right]
    return f"it writes “{wrong[0]}” for “{spellings[0]}”" if wrong else None


def _untagged(tags: Sequence[str], text: str) -> str | None:
    for link in parts.links(text):
        given = {form for name, value in parse_qsl(link.text.partition("?")[2]) for form in (name, f"{name}={value}")}
        if missing := [tag for tag in tags if tag not in given]:
            return f"{link.text} lacks {listed(missing)}"
    return None


def _matched(check: Check, text: str) -> str | None:
    try:
        match = regex.search(check.terms[0], text, timeout=_PATTERN_SECONDS)
    except TimeoutError:
        return f"the search for {check.what} did not finish"
    return f"it holds {check.what} (“{match[0][:60]}”)" if match else None


def _mistimed(check: Check, setting: Setting) -> str | None:
    """Only what is decided already can break a rule."""
    minute = setting.minute
    if check.kind == "hours":
        fits = minute is None or (check.least or 0) <= minute <= (check.most or MIDNIGHT)
        return None if fits else f"it is planned for {clock(minute or 0)}"
    planned = {
        "weekday": [DAYS[setting.on.weekday()], f"{setting.on.day} {MONTHS[setting.on.month - 1]}"]
        if setting.on
        else [],
        "format": [format_family(setting.format)] if setting.format else [],
        "hour": [] if minute is None else [part_of(minute // 60)],
    }
    left_out = [level for level in planned.get(check.what, []) if level in check.terms]
    return f"it is planned {'as a' if check.what == 'format' else 'for'} {left_out[0]}" if left_out else None


def is_called_for(check: Check, text: str, setting: Setting) -> bool:
    known = f"{text}\n{setting.about}"
    return not check.when or any(holds(known, term) or is_about(known, term) for term in check.when)


def over_limits(network: Network, text: str) -> list[str]:
    size, tags = parts.length(text, network.counted), len(parts.hashtags(text))
    faults = []
    if size > network.length:
        faults.append(f"{network.title} allows {network.length:,} {network.unit}, and this has {size:,}")
    if network.hashtags is not None and tags > network.hashtags:
        faults.append(f"{network.title} allows {network.hashtags} hashtags, and this has {tags}")
    if regex.search("[\ufffe\uffff\ufeff]", text) and network.counted == "x":
        faults.append(f"{network.title} refuses a control character that this holds")
    return faults


def _banned(check: Check, text: str) -> str | None:
    for spelling in check.spared:
        only_by_case = spelling.lower() in map(str.lower, check.terms)
        text = regex.sub(regex.escape(spelling), "|", text, flags=0 if only_by_case else regex.IGNORECASE)
    held = [
        f"“{term}”" for term in check.terms if (stands(text, term, check.place) if check.place else holds(text, term))
    ]
    return f"it {f'{check.place}s with' if check.place else 'holds'} {listed(held)}" if held else None


def _misplaced(check: Check, text: str) -> str | None:
    spans = found(check.what, text)
    if check.place == "end":
        there = any(not has_words(text[span.end :]) for span in spans)
    elif check.what == "questions":
        there = any(span.start < first.end for first in found("sentences", text)[:1] for span in spans)
    else:
        there = any(not regex.search(r"[\p{L}\p{N}]", text[: span.start]) for span in spans)
    if there == bool(check.least):
        return None
    return f"it {f'{check.place}s' if there else f'does not {check.place}'} with one"


def _miscounted(check: Check, text: str) -> str | None:
    spared = {fold(term) for term in check.terms}
    spans = [span for span in found(check.what, text) if not spared or fold(span.text) not in spared]
    if (check.least or 0) <= len(spans) and (check.most is None or len(spans) <= check.most):
        return None
    amount = f"{len(spans):,} {singular(check.what) if len(spans) == 1 else check.what}"
    shown = spans and (check.terms or check.what in _SHOWN)
    return f"it has {amount}" + (f" ({' '.join(span.text for span in spans[:6])})" if shown else "")


def _invitation(closed: Sequence[str], text: str, day: str | None) -> str | None:
    """To name a closed day is to invite for it, unless the same breath says that it is closed."""
    if set(closed) & set(DAYS) and _EVERY_DAY.search(text) and not _SAYS_CLOSED.search(text):
        return "it speaks of being open every day"
    for sentence in parts.sentences(text):
        spaced = regex.sub(r"(?=\p{Lu})(?<=#\w{0,99}\p{Ll})", " ", sentence.text)
        for clause in _BREATHS.split(spaced):
            named = [name for name in _named(clause, day, closed) if name in closed]
            if named and not _SAYS_CLOSED.search(clause):
                return f"it points to {listed(named)}, when you are closed"
    return None


def _named(clause: str, day: str | None, closed: Sequence[str]) -> list[str]:
    if not set(closed) >= set(WEEKEND):
        clause = regex.sub(r"(?i)week(?:end|day)s?", "", clause)  # one open day makes "this weekend" true
    named = days_in(clause, short=False) + [
        f"{date.day} {MONTHS[date.month - 1]}" for date in find_dates(with_dates(clause))
    ]
    for word, ahead in (("today|tonight", 0), ("tomorrow", 1)):
        if day and regex.search(rf"(?i)\b(?:{word})\b", clause):
            named.append(DAYS[(DAYS.index(day) + ahead) % 7])
    return list(dict.fromkeys(named))
