"""Captions that the product proposes. Each is repaired until it keeps every check, or is withheld."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from core.desks.post.details import CaptionLimits
from core.desks.post.reading import text as parts
from core.desks.post.reading.matching import fold, holds
from core.desks.post.reading.topics import OFFER
from core.desks.post.reading.words import terms
from core.desks.post.records.checks import Check
from core.desks.post.records.posts import Post
from core.desks.post.rules.breaches import PRICE, Setting, breach, found, is_called_for, over_limits
from core.evidence.records import Record
from core.evidence.verifier import unsupported

_PROMISES = regex.compile(
    rf"(?i)(?<![\w-])(?:{OFFER}|(?<!feel |gluten |dairy |sugar )free(?:bies?)?(?! from)|complimentary"
    r"|on (?:us|the house)"
    r"|giveaways?|win|prizes?|(?<!we )offers?|reduced|limited time|while (?:stocks?|supplies) lasts?"
    r"|today|tonight|tomorrow"
    r"|(?:this|next|all) (?:week(?:end)?|month)|(?:mon|tues|wednes|thurs|fri|satur|sun)day)(?!\w)"
)
_SNIPPED = ("hashtags", "inline hashtags", "emojis", "links", "@mentions")  # these can go without their sentence
_REPLACED = {"exclamation marks": ".", "em dashes": ","}
_OPENING_QUESTION, _CLOSING_QUESTION = "Have you heard?", "What do you think?"  # where a rule asks for one
_USUAL_HASHTAGS = 3
_ROUNDS = 4  # one repair can break another rule, as a required sign-off makes a caption too long


class Guard(CaptionLimits):
    """Finds where a caption breaks its limits, and repairs it."""

    @property
    def setting(self) -> Setting:
        return Setting(self.about, self.day)

    def faults(self, text: str) -> list[str]:
        broken = [fault for check in self.checks if (fault := breach(check, text, self.setting))]
        invented = [f"you did not give “{words}”" for words in self.invented(text)]
        hidden = [f"“{tag.text}” may hold a banned word" for tag in parts.hashtags(text) if self._hides(tag.text)]
        return [*over_limits(self.network, text), *broken, *invented, *hidden]

    def _hides(self, tag: str) -> bool:
        """Where a tag's words run together, nobody can be sure. Our own caption can do without it."""
        banned = [term for check in self.checks if check.kind == "ban" and not check.place for term in check.terms]
        held = any(term.isalpha() and len(term) > 2 and fold(term) in fold(tag) for term in banned)
        return held and not any(holds(given, tag) for given in (*self.given, *self.required))

    def invented(self, text: str) -> list[str]:
        given = [*self.given, *self.required]
        spaced = regex.sub(r"(?<=#\w*\p{Ll})(?=\p{Lu})", " ", text)
        claimed = [match[0] for pattern in (_PROMISES, regex.compile(PRICE)) for match in pattern.finditer(spaced)]
        claimed += [span.text for span in (*parts.links(text), *parts.mentions(text))]
        missing = [words for words in claimed if not any(holds(source, words) for source in given)]
        return [*missing, *unsupported(re.sub('["“”]', "", text), given)]

    def repaired(self, text: str) -> str | None:
        for _ in range(_ROUNDS):
            if not self.faults(text):
                return text if regex.search(r"\p{L}", parts.without(text, parts.hashtags(text))) else None
            text = self._shortened(self._completed(self._trimmed(self.without_faulty(text))))
        return None

    @property
    def required(self) -> list[str]:
        return [term for check in self.checks if check.kind == "require" for term in check.terms]

    def forbids(self, words: str) -> bool:
        return any(breach(check, words, self.setting) for check in self.checks if _forbids_words(check))

    def without_faulty(self, text: str) -> str:
        """A hashtag or emoji that offends goes alone. A word takes its sentence with it, bar a sound opening."""

        def offends(span: parts.Span) -> bool:
            return bool(self.invented(span.text)) or self.forbids(span.text)

        text = parts.without(text, [span for span in (*parts.hashtags(text), *parts.emojis(text)) if offends(span)])
        text = parts.without(text, [tag for tag in parts.hashtags(text) if self._hides(tag.text)])
        faulty = [span for span in parts.sentences(text) if offends(span)]
        for place, span in enumerate(faulty):
            head = re.split(r", | - | – ", span.text)[0]
            if len(head.split()) > 2 and head != span.text and not offends(parts.Span(head, 0, 0)):
                end = span.end - 1 if span.text[-1] in ".!?" else span.end
                faulty[place] = parts.Span("", span.start + len(head), end)
        return parts.without(text, faulty)

    def _trimmed(self, text: str) -> str:
        """Without what there is too much of."""
        limits = [
            check for check in self.checks if check.kind == "count" and check.most is not None and not check.place
        ]
        limits += [Check(kind="count", what="hashtags", most=self.network.hashtags)] if self.network.hashtags else []
        needed = {term.casefold() for term in self.required}
        for check in limits:
            spans = [span for span in found(check.what, text) if span.text not in check.terms]
            extra = sorted(spans, key=lambda span: span.text.casefold() not in needed)[check.most :]
            if check.what == "links":
                extra = list(dict.fromkeys(_with_its_sentence(text, link) for link in extra))
            if check.what in _SNIPPED:
                text = _snipped(text, extra)
            for span in sorted(extra, key=lambda span: -span.start):
                if check.what in _REPLACED:
                    sign = _REPLACED[check.what]
                    text = text[: span.start].rstrip() + sign + text[span.end :].removeprefix(sign)
                elif check.what == "capitalised words":
                    text = text[: span.start] + span.text.capitalize() + text[span.end :]
                elif check.what == "capitalised hashtags":
                    text = text[: span.start] + span.text.lower() + text[span.end :]
        return re.sub(r",(?=[^\s\d])", ", ", re.sub(r"(?<!\.)\.\.(?!\.)", ".", text))

    def _completed(self, text: str) -> str:
        """With what a rule asks for and the text lacks."""
        for check in self.checks:
            if not breach(check, text, self.setting):
                continue
            if check.kind == "require" and is_called_for(check, text, self.setting):
                text = _with(text, check.terms[0], check.place)
            elif check.kind == "count" and check.least and check.what == "questions":
                text = _with(text, _OPENING_QUESTION if check.place == "start" else _CLOSING_QUESTION, check.place)
            elif check.kind == "count" and check.place and not check.least and check.what in _SNIPPED:
                spans = found(check.what, text)
                text = parts.without(text, spans[:1] if check.place == "start" else spans[-1:])
            elif check.kind == "count" and check.least and check.what in ("hashtags", "emojis"):
                spare = self.spare_tags if check.what == "hashtags" else ["✨"] * check.least
                unused = [item for item in spare if check.what == "emojis" or not holds(text, item)]
                for item in unused[: max(check.least - len(found(check.what, text)), 0)]:
                    text = _with(text, item, None)
        return text

    def _shortened(self, text: str) -> str:
        """Hashtags go first, then sentences from the end. The first sentence and required text stay."""
        sizes = [c for c in self.checks if c.kind == "count" and c.most and c.what not in (*_SNIPPED, *_REPLACED)]
        while over_limits(self.network, text) or any(len(found(c.what, text)) > (c.most or 0) for c in sizes):
            spare = [*parts.sentences(text)[1:], *parts.hashtags(text)]
            spare = [span for span in spare if not any(holds(span.text, term) for term in self.required)]
            if not spare:
                break
            text = parts.without(text, spare[-1:])
        return text


@dataclass(frozen=True)
class Starter:
    text: str
    borrowed: list[Record[Post]]


def starter(words: str, best: Sequence[Record[Post]], guard: Guard) -> Starter | None:
    """The owner's words, a line from their best related post, and the hashtags of their best posts."""
    line, lender = "", None
    for post in best:
        plain = _snipped(post.body.text, parts.hashtags(post.body.text))
        usable = [span.text for span in parts.sentences(plain) if not guard.invented(span.text) and terms(span.text)]
        usable = [sentence for sentence in usable if guard.without_faulty(sentence) and sentence not in words]
        # A first sentence says what that post was about, which this one may not be. A last one invites.
        if usable and (not words or not plain.startswith(usable[-1])):
            line, lender = usable[-1] if words else " ".join(usable[:2]), post
            break
    tags = [] if parts.hashtags(words) else hashtags_of(best)[:_USUAL_HASHTAGS]
    text = guard.repaired("\n\n".join(filter(None, [f"{words} {line}".strip(), " ".join(tags)])))
    if not text or (terms(words) and not terms(words) & terms(text)):
        return None
    tagged = [post for post in best if any(tag in text and tag in post.body.text for tag in tags)]
    return Starter(text, list({post.key: post for post in [*filter(None, [lender]), *tagged]}.values()))


def hashtags_of(posts: Sequence[Record[Post]]) -> list[str]:
    return [tag for tag, _ in Counter(s.text for post in posts for s in parts.hashtags(post.body.text)).most_common()]


def _forbids_words(check: Check) -> bool:
    none_of = check.most == 0 and check.what in ("prices", "discounts", "questions", "swear words")
    return not check.place and (check.kind in ("ban", "closed", "spelling", "discount", "pattern") or none_of)


def _snipped(text: str, spans: list[parts.Span]) -> str:
    """A hashtag inside a sentence leaves its word behind."""
    worded = [s for s in spans if s.text[0] in "#＃" and regex.match(r" +\p{Ll}|[,.!?]", text[s.end :])]
    return parts.without(text, [parts.Span("#", s.start, s.start + 1) if s in worded else s for s in spans])


def _with_its_sentence(text: str, link: parts.Span) -> parts.Span:
    """Words that lead up to a link would dangle without it."""
    sentence = next((one for one in parts.sentences(text) if one.start < link.start and link.end <= one.end), None)
    return sentence or link


def _with(text: str, term: str, place: str | None) -> str:
    if place == "start":
        return f"{term}, {text}" if term[-1].isalnum() else f"{term} {text}"
    closing = regex.search(r"(?:\s+[#＃]\S+)*\s*$", text)
    body, tags = (text[: closing.start()], closing[0].strip()) if closing else (text, "")
    if term[0] in "#＃":
        return f"{body}\n\n{f'{tags} {term}'.strip()}"
    return "\n\n".join(filter(None, [f"{body}{' ' if parts.emojis(term) else chr(10)}{term}", tags]))
