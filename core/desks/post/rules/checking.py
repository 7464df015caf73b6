"""A text held to the checks, and to its network's limits. Everything is counted on the text as it would be posted."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from core.desks.post import text as parts
from core.desks.post.networks import Network
from core.desks.post.rules.checks import Check, Place, singular
from core.desks.post.text import Span, matching
from core.desks.post.topics import OFFER, is_about
from core.desks.post.words import DAYS, WEEKEND, days_in, with_dates
from core.evidence.dates import MONTHS, find_dates
from core.evidence.wording import listed

PRICE = (
    r"(?i)(?:\p{Sc}|\b(?:rs\.?|usd|eur|gbp|inr)) ?\d(?:[\d.,]*\d)?"
    r"|(?<![\d.,])\d(?:[\d.,]*\d)? ?(?:\p{Sc}|(?:usd|eur|gbp|inr|dollars?|euros?|pounds?|quid|bucks"
    r"|rupees?|rs|cents?|p)\b|/-)"
)
_FINDERS: dict[str, Callable[[str], Sequence[Span]]] = {
    "hashtags": parts.hashtags,
    "inline hashtags": lambda text: [s for s in parts.hashtags(text) if _has_words(text[s.end :])],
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
    "sentences": lambda text: [s for s in parts.sentences(text) if regex.search(r"\p{L}", _untagged(s.text))],
    "lines": lambda text: matching(r"\S.*", text),
    "paragraphs": lambda text: matching(r"\S.*(?:\n.*\S.*)*", text),
}
_SHOWN = ("emojis", "prices", "discounts", "links", "capitalised words", "inline hashtags", "capitalised hashtags")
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


def found(what: str, text: str) -> list[Span]:
    return list(_FINDERS[what](text))


def breach(check: Check, text: str, setting: Setting) -> str | None:
    """How the text breaks the check, if it does."""
    match check.kind:
        case "count":
            return _misplaced(check, text) if check.place else _miscounted(check, text)
        case "ban":
            return _banned(check, text)
        case "require" if is_called_for(check, text, setting):
            wanted = listed([f"“{term}”" for term in check.terms], "or")
            if not any(_stands(text, term, check.place) for term in check.terms):
                return f"it does not {f'{check.place} with' if check.place else 'hold'} {wanted}"
        case "closed":
            return _invitation(check.terms, text, setting.day)
    return None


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


def holds(text: str, term: str) -> bool:
    """As a whole word in any case, with or without accents, inflected, or inside a hashtag or handle."""
    # "#BigSale" holds "sale", and "#wholesale" does not.
    spaced = (
        regex.sub(r"(?:(?<=\p{Ll})(?=\p{Lu})|_)(?<=[#@]\w{0,99})", " ", text) if "#" in text or "@" in text else text
    )
    return any(_pattern(term, loose=True).search(_folded(form)) for form in {text, spaced})


def _banned(check: Check, text: str) -> str | None:
    for spelling in check.spared:
        only_by_case = spelling.lower() in map(str.lower, check.terms)
        text = regex.sub(regex.escape(spelling), "|", text, flags=0 if only_by_case else regex.IGNORECASE)
    held = [
        f"“{term}”" for term in check.terms if (_stands(text, term, check.place) if check.place else holds(text, term))
    ]
    return f"it {f'{check.place}s with' if check.place else 'holds'} {listed(held)}" if held else None


def _misplaced(check: Check, text: str) -> str | None:
    spans = found(check.what, text)
    if check.place == "end":
        there = any(not _has_words(text[span.end :]) for span in spans)
    elif check.what == "questions":
        there = any(span.start < first.end for first in found("sentences", text)[:1] for span in spans)
    else:
        there = any(not regex.search(r"[\p{L}\p{N}]", text[: span.start]) for span in spans)
    if there == bool(check.least):
        return None
    return f"it {f'{check.place}s' if there else f'does not {check.place}'} with one"


def _stands(text: str, term: str, place: Place | None) -> bool:
    """Hashtags, emoji and punctuation may come after a sign-off, or before an opening."""
    folded = _folded(text)
    for match in _pattern(term, loose=False).finditer(folded):
        beyond = {"start": folded[: match.start()], "end": folded[match.end() :]}.get(place or "", "")
        if not _has_words(beyond):
            return True
    return False


def _miscounted(check: Check, text: str) -> str | None:
    spared = {_folded(term) for term in check.terms}
    spans = [span for span in found(check.what, text) if not spared or _folded(span.text) not in spared]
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


@lru_cache(maxsize=4096)
def _pattern(term: str, loose: bool) -> regex.Pattern[str]:
    folded = _folded(term if loose else regex.sub(r"^(?:https?://)?(?:www\.)?", "", term))
    if loose and term.islower():
        folded = regex.sub(r"(?<=\w{3}[^su])s$", "", folded)
    body = _loosely(folded) if loose else r"\s+".join(map(regex.escape, folded.split()))
    spaced = r"[\p{L}\p{N}--\p{Han}--\p{Hiragana}--\p{Katakana}--\p{Thai}]"  # scripts that put spaces between words
    before, after = (regex.match(spaced, edge, regex.V1) for edge in (folded[:1], folded[-1:]))
    forms = _inflected(body, folded, term.islower()) if loose and after and term[0] not in "#@" else body
    start = f"(?<!{spaced})" if before else ""
    end = f"(?!{spaced})" if after else ""
    inside = rf"|[#@]\w*{body}" if loose and len(folded) > 5 and before else ""
    return regex.compile(f"{start}{forms}{end}{inside}", regex.V1)


def _loosely(term: str) -> str:
    """A name is the same with or without its spaces, hyphens and apostrophes, and with "and" for "&"."""
    words = [word for word in regex.split(r"[\s-]+|(&)", term) if word]
    joined = ("(?:&|and|'?n'?)" if word in ("&", "and") else regex.escape(word).replace("'", "'?") for word in words)
    pattern = r"[\s_-]*".join(joined) or regex.escape(term)
    return f"{pattern[:-1]}'?s" if regex.search(r"\w{4}s$", term) else pattern


def _inflected(body: str, term: str, common: bool) -> str:
    """A name takes only a plural. So does a short word, whose other endings make other words."""
    if common and len(term) > 3 and term.endswith("e"):
        return body[:-1] + ("(?:e[sd]?|ing|er|est|ely)" if len(term) > 4 else "(?:e[sd]?|ing)")
    if common and regex.search(r"\w\w[^aeiou]y$", term):
        return f"{body[:-1]}(?:y|ying|i(?:es|er|est|ed|ly))"
    return body + ("(?:e?s|er|est|ly|ed|ing)?" if common and len(term) > 4 else "(?:s|(?<=[sxh])es)?")


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = regex.sub(
        r"(?<=\p{Latin})\p{M}+|[\u200b\u2060\u00ad\ufe0f]", "", unicodedata.normalize("NFKD", text.replace("™", " "))
    )
    return bare.casefold().replace("’", "'")


def _has_words(text: str) -> bool:
    return bool(regex.search(r"[\p{L}\p{N}]", _untagged(text)))


def _untagged(text: str) -> str:
    return regex.sub(r"[#@]\S+", "", text)
