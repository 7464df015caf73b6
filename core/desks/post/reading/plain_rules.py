"""The plain forms of a rule. Words are read for sure only if a form accounts for every one of them."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache

from core.desks.post.reading import text as parts
from core.desks.post.reading.amounts import THING, Found, count, likely_amount, read_amount, thing_named
from core.desks.post.reading.matching import holds
from core.desks.post.reading.words import DAY, days_in, formats_in, on_the_24_hour_clock, with_dates
from core.desks.post.reading.words import terms as subject_words
from core.desks.post.records.checks import MIDNIGHT, OPENING, WORDING, Check, RuleReading
from core.desks.post.records.levels import DAYS, FORMAT, PARTS
from core.desks.post.records.networks import named_in, names_pattern
from core.evidence.dates import MONTHS
from core.evidence.figures import find_figures

_QUOTED = r"""["“„«`]([^"“”„«»`]+)["”“»`]|(?<!\w)['‘]((?:[^'‘’]|(?<=\w)['’](?=\w))+)['’](?!\w)"""
_POSTS = r"(?:(?:an?|any|our|the|every|each|all) )?(?:posts?|captions?)"
_NEVER = r"(?:never(?: ever)?|do not(?: ever)?|(?:must|should) (?:not|never)|stop|avoid)"
_USE = r"(?:us(?:e|ing)|includ(?:e|ing)|add|put|have|contain|carry)"
_ALWAYS = r"(?:always|must(?: always)?|should(?: always)?)"
_BANNED = r"(?:are|is) (?:(?:strictly|absolutely) )?(?:banned|forbidden|prohibited|(?:not|never) allowed)"
_LISTED = r"banned (?:words|phrases|terms|(?:hash)?tags):"
_STARTS, _ENDS = ("start", "begin", "open", "lead"), ("end", "close", "finish", "sign off")
_LITERAL = r"⟦\d+⟧"
_NAME = r"(?-i:[a-z]*[A-Z][\w'’-]*(?: (?:& |of )?[A-Z0-9][\w'’-]*)*)"
_LITERALS = rf"{_LITERAL}(?:(?:,|,? n?or|,? and)? {_LITERAL})*"
_TERMS = rf"(?:{_LITERALS}|{_NAME}(?:(?:,|,? or) {_NAME})*)"  # "Toast and Jam" may be one name or two
_CALLED = r"(?:(?:the|our) (?:words?|phrases?|terms?|hashtags?|competitors?,?) )?"
_DAYS = rf"(?:on |at |every )?(?:{DAY}|week(?:end|day)s?)(?:(?:,|,? and|,? or| to) (?:{DAY}))*"
_CLOCK = r"(\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d)"
_FRAME = re.compile(
    rf"(?i)^(?:please |we |you (?=must|should)|{_POSTS} (?=must|should))|(?: (?:per|in|on) {_POSTS}|,? please|,? ever)$"
)
_NEEDS = re.compile(r"(?i)(?:(?<=post )|(?<=posts )|(?<=caption )|(?<=captions ))(?:(?:needs?|has|have)( to)|needs?)\b")
_NOT_ALL = re.compile(rf"(?i)\b(?:{_NEVER}|not)\b(?! more).* (?:every|each|all) (?:posts?|captions?)\b")  # some may
# A reason changes nothing, unless it hides a condition. After a bare ban it may be one: "no tags because they trend".
_REASON = re.compile(
    r"(?i)(?:(?<=\d )(\D*?)|,) (?:because|so(?= (?:that|it|they|we|people)\b))\b"
    r"(?!.*\b(?:but|unless|except|if|when|only|however|though|otherwise)\b)[^.,;:!⟦\d]*\W*$"
)
_JOINTS = re.compile(r"[.;!] |,? and |,? but |, |: ")


@lru_cache(maxsize=4096)
def read_plain(text: str) -> RuleReading | None:
    words, literals = _masked(text)
    checks = _Reader(literals).rule(_REASON.sub(lambda match: match[1] or "", words))
    if not checks:
        return None
    # A common noun after "mention" is a subject: its word breaks the rule, and other words may too.
    return RuleReading(
        checks=tuple(dict.fromkeys(checks)), whole=not re.search(r"mention [a-z]\w+[^s\W]\b(?! \w)", words)
    )


def plain_parts(text: str) -> list[Check]:
    """A guess at a rule that is not plain as a whole. The rest may qualify it, so it is only ever proposed."""
    words, literals = _masked(text)
    reader = _Reader(literals)
    found = [check for piece in _JOINTS.split(words) for check in reader.rule(piece) or ()]
    if found:
        return found
    networks = tuple(named_in(words))
    if counted := likely_amount(words):
        return [check.model_copy(update={"networks": networks}) for check in counted]
    if not (refused := re.search(rf"(?i)\b(?:{_NEVER}|no)\b([^;]*)", words)):
        return []
    if subject := re.fullmatch(r" (?:mention|say|talk about) ([\w'’& -]{2,30}?)\.?", refused[1]):
        return [Check(kind="ban", what=WORDING, terms=(subject[1],))]
    quoted = tuple(literals[int(place)] for place in re.findall(r"⟦(\d+)⟧", refused[1]))
    return [Check(kind="ban", what=WORDING, terms=quoted)] if quoted else []


def _masked(text: str) -> tuple[str, list[str]]:
    """What is meant to the letter is set aside, so that its words are not read as the rule's."""
    literals: list[str] = []

    def aside(words: str) -> str:
        literals.append(words.strip(" ,.") or words)
        return f"⟦{len(literals) - 1}⟧"

    text = re.sub(_QUOTED, lambda match: aside(match[1] or match[2]), " ".join(re.sub("[⟦⟧]", " ", text).split()))
    for find in (parts.links, parts.hashtags, parts.mentions, parts.emojis):
        for span in reversed([span for span in find(text) if not re.fullmatch("@mentions?", span.text)]):
            text = text[: span.start] + aside(span.text) + text[span.end :]
    text = re.sub(r"(?i)\b(do|should|must)n['’]?t\b", r"\1 not", re.sub(r"(?i)\bwe['’]re\b", "we are", text))
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", re.sub(r"(?i)(?<=closed on ).*", lambda m: with_dates(m[0]), text))
    word = r"[a-z]+(?:(?<=ty)-[a-z]+)?"
    text = re.sub(rf"(?:(?<= to )|(?<= at )|(?<= than )){word}(?=\W*$| per )", _in_digits, text)
    return re.sub(rf"(?i)\b{word}(?= (?:to |and \w+ )?{THING})", _in_digits, text), literals


def _in_digits(word: re.Match[str]) -> str:
    figures = [figure for figure in find_figures(word[0].lower()) if figure.unit == "plain"]
    return str(int(figures[0].value)) if len(figures) == 1 else word[0]


class _Reader:
    def __init__(self, literals: list[str]) -> None:
        self._literals = literals

    def rule(self, words: str) -> Found:
        """One form, or several that are joined."""
        words = words.strip(" .!")
        if found := self._scoped(words):
            return found
        for joint in _JOINTS.finditer(words):
            if first := self._scoped(words[: joint.start()]):
                rest = self.rule(words[joint.end() :])
                # In "no emojis and no links on X", the network may be meant for both.
                if rest and (joint[0][0] in ".;" or bool(first[0].networks) == bool(rest[0].networks)):
                    return first + rest
        return None

    def _scoped(self, words: str) -> Found:
        names = rf"(?:{names_pattern()})(?:(?:,| or| and) (?:{names_pattern()}))*"
        scope = re.search(rf"(?i)^(?:(?:on|for) {names}[,:]?|{names}:) | (?:on|for) {names}$", words)
        rest = words.replace(scope[0], "") if scope else words
        networks = tuple(named_in(re.sub("(?:^|,) ?", " on ", scope[0]))) if scope else ()
        found = self._clause(rest)
        # "LinkedIn posts" and "tweets" name a network too.
        if not (found or scope) and (own := re.search(rf"(?i)\b(?:{names} (?=post|caption)|tweet(?=s?\b))", rest)):
            networks = tuple(named_in(f"on {own[0]}"))
            found = self._clause(rest.replace(own[0], "" if own[0].endswith(" ") else "post", 1))
        return found and [check.model_copy(update={"networks": networks}) for check in found]

    def _clause(self, words: str) -> Found:
        if _NOT_ALL.search(words):
            return None
        words = _NEEDS.sub(lambda match: "must" if match[1] else "must have", words)
        if amount := read_amount(words):
            return amount
        words = _FRAME.sub("", _FRAME.sub("", words))
        for pattern, read in self._forms():
            if (match := re.fullmatch(pattern, words, re.IGNORECASE)) and (checks := read(*match.groups())):
                return checks
        return None

    def _forms(self) -> Iterator[tuple[str, Callable[..., Found]]]:
        yield from _COUNTS
        yield from _SCHEDULE
        said = r"(?-i:say(?:ing)?|mention(?:ing)?|name|talk about)"
        yield rf"{_NEVER} {said} {_CALLED}({_TERMS})", lambda terms: self._wording("ban", terms)
        yield (
            rf"(?:{_NEVER}(?: {_USE}| write| tag)?|no|{_LISTED}) {_CALLED}({_LITERALS})",
            lambda terms: self._wording("ban", terms),
        )
        yield rf"{_CALLED}({_LITERALS}) {_BANNED}", lambda terms: self._wording("ban", terms)
        yield (
            rf"{_NEVER} (?:(?:say|use) the word|say(?= \w+[^sg]$)|mention(?= \w+[^sg]$)) ([\w-]+)",
            lambda word: [Check(kind="ban", what=WORDING, terms=(word,))] if subject_words(word) else None,
        )
        yield rf"[\w'’ ]*?({_LITERAL}|{_NAME}), (?:never|not) (.+)", self._spelling
        yield (
            rf"(?:always )?(?:say|use|write) ({_LITERAL}),? (?:not|never|instead of|rather than) ({_LITERALS})",
            lambda right, wrong: self._wording("ban", wrong, spared=self._holding(right, wrong)),
        )
        yield (
            rf"{_ALWAYS} ({_USE}|mention|say|tag) {_CALLED}({_LITERAL}(?: or {_LITERAL})*)",
            self._required,
        )
        placed = rf"({'|'.join(_STARTS + _ENDS)})(?: {_POSTS})? with ({_LITERAL}(?: or {_LITERAL})*|an? {THING})"
        yield rf"no ({THING}) at the (start|end)", lambda thing, place: self._placed("no", place, f"a {thing}")
        yield rf"(?:({_NEVER}) |{_ALWAYS} )?{placed}", self._placed
        yield (
            rf"(sponsored|giveaway) posts (?:must|should) {_USE} ({_LITERAL})",
            lambda about, term: self._wording("require", term, when=(about.lower(),)),
        )
        yield (
            rf"no ({THING}) (?:except|other than) ({_LITERALS})",
            lambda thing, terms: [Check(kind="count", what=thing_named(thing), most=0, terms=self._terms(terms))],
        )
        yield (
            rf"(?:you (?:may|can)|it(?:['’]s| is) (?:fine|ok) to) (?:say|mention|use) ({_TERMS})(?: now)?",
            lambda terms: self._wording("allow", terms),
        )
        yield (
            rf"(prefer|avoid) the topic ({_LITERAL})",
            lambda kind, topic: [Check(kind=kind.lower(), what="topic", terms=self._terms(topic))],
        )

    def _terms(self, words: str) -> tuple[str, ...]:
        quoted = [self._literals[int(place)] for place in re.findall(r"⟦(\d+)⟧", words)]
        return tuple(quoted or re.split(r",? or |, ", words))

    def _required(self, verb: str, terms: str) -> Found:
        """`Always say "guests"` may choose between words, and not ask for one in every post."""
        chooses = verb.lower() in ("say", "use") and any(term.isalpha() for term in self._terms(terms))
        return None if chooses else self._wording("require", terms)

    def _holding(self, right: str, wrong: str) -> tuple[str, ...]:
        """In `say "gluten-free", not "free"`, the ban must not catch what is asked for."""
        return tuple(term for term in self._terms(right) if any(holds(term, banned) for banned in self._terms(wrong)))

    def _wording(self, kind: str, terms: str, **more: object) -> Found:
        return [Check.model_validate({"kind": kind, "what": WORDING, "terms": self._terms(terms), **more})]

    def _placed(self, never: str | None, verb: str, what: str) -> Found:
        place = "end" if verb.lower() in _ENDS else "start"
        if "⟦" in what:
            return self._wording("ban" if never else "require", what, place=place)
        bound = {"most": 0} if never else {"least": 1}
        return [
            Check.model_validate({"kind": "count", "what": thing_named(what.split(" ", 1)[1]), "place": place, **bound})
        ]

    def _spelling(self, right: str, wrong: str) -> Found:
        """It is a rule of spelling if all of them have the same letters, whatever words lead up to it."""
        words = self._terms(right)[0].split()
        for start in range(1 if "⟦" in right else len(words)):
            spellings = (" ".join(words[start:]), *self._terms(wrong))
            if len({re.sub(r"\W", "", unicodedata.normalize("NFKD", one.casefold())) for one in spellings}) == 1:
                return [Check(kind="spelling", what=WORDING, terms=spellings)]
        return None


def _none_of(things: str) -> Found:
    found = [count(thing, most=0) for thing in re.findall(f"(?i){THING}", things)]
    return [check for checks in found for check in checks or ()] if all(found) else None


def _minutes(clock: str) -> int:
    hour, minute = (int(part) for part in [*re.findall(r"\d+", clock), "0"][:2])
    return 60 * (on_the_24_hour_clock(hour, "p" in clock.lower()) if clock[-1] in "mM" else hour) + minute


def _hours(first: str | None, last: str | None) -> Found:
    least, most = _minutes(first) if first else 0, _minutes(last) if last else MIDNIGHT
    return [Check(kind="hours", what="hour", least=least, most=most)] if least <= most <= MIDNIGHT else None


def _days(kind: str, what: str, days: str, others: bool = False) -> Found:
    named = days_in(days)
    terms = [day for day in DAYS if day not in named] if others else named
    return [Check.model_validate({"kind": kind, "what": what, "terms": terms})] if terms else None


_NONE = rf"(?:(?:(?:must |should )?{_USE} )?no|{_NEVER}(?: {_USE}| do| mention)?(?: any)?)"
_COUNTS: list[tuple[str, Callable[..., Found]]] = [
    (
        rf"{_NONE} ({THING}(?:(?:,|,? or) {THING})*)",
        _none_of,
    ),
    (rf"({THING}(?:(?:,|,? and) {THING})*) {_BANNED}", _none_of),
    (rf"{_ALWAYS} {_USE} an? ({THING})", lambda thing: count(thing, 1)),
    (rf"({THING}) are (?:fine|ok|allowed)(?: now)?", lambda thing: [Check(kind="allow", what=thing_named(thing))]),
    (r"hashtags (?:only |go )at the end", lambda: [Check(kind="count", what="inline hashtags", most=0)]),
    (r"lowercase hashtags only", lambda: [Check(kind="count", what="capitalised hashtags", most=0)]),
    (
        rf"(?:{_NEVER} (?:discount(?: by)?|offer)|no discounts?(?: of)?) (?:more than|over|above) (\d\d?) ?%(?: off)?",
        lambda most: [Check(kind="discount", what="discount", most=int(most))],
    ),
]
_NO_POST = rf"(?:{_NEVER} post(?:ing)?|no posts)"
_SCHEDULE: list[tuple[str, Callable[..., Found]]] = [
    (
        rf"(?:(?:(?:the|our) (?:shop|store|caf[eé]) )?(?:are|is) )?(?:closed?|shut|(?:do )?not open) ({_DAYS})",
        lambda d: _days("closed", OPENING, d),
    ),
    (
        rf"(?:are )?closed on (\d\d? (?-i:{'|'.join(MONTHS)}))",
        lambda day: [Check(kind="closed", what=OPENING, terms=(day.lstrip("0"),))],
    ),
    (rf"(?:are )?now open ({_DAYS})", lambda days: _days("allow", OPENING, days)),
    (rf"(?:are )?open ((?:{DAY}) to (?:{DAY}))", lambda days: _days("closed", OPENING, days, others=True)),
    (rf"{_NO_POST} ({_DAYS})", lambda days: _days("avoid", "weekday", days)),
    (rf"only post ({_DAYS})", lambda days: _days("avoid", "weekday", days, others=True)),
    (rf"prefer posting ({_DAYS})", lambda days: _days("prefer", "weekday", days)),
    (rf"{_NO_POST} after {_CLOCK}", lambda last: _hours(None, last)),
    (rf"{_NO_POST} before {_CLOCK}", lambda first: _hours(first, None)),
    (rf"(?:only post|post only) between {_CLOCK} and {_CLOCK}", _hours),
    (rf"always post at {_CLOCK}", lambda at: _hours(at, at)),
    (
        rf"(prefer|avoid) posting in the ({'|'.join(PARTS)})",
        lambda k, p: [Check(kind=k.lower(), what="hour", terms=(p.lower(),))],
    ),
    (
        rf"(prefer|avoid|no|{_NEVER} (?:do|post)) ({FORMAT})(?: posts)?",
        lambda verb, format: [
            Check(
                kind="prefer" if verb.lower() == "prefer" else "avoid", what="format", terms=tuple(formats_in(format))
            )
        ],
    ),
]
