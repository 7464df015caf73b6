"""The rows that a question keeps or leaves out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from core.desks.metric.case.inquiry import WEEKDAYS
from core.desks.metric.reading import suggest
from core.desks.metric.reading.conditions import Condition
from core.desks.metric.reading.questions.plain_words import is_everyday
from core.desks.metric.reading.questions.when import VERSUS
from core.desks.metric.reading.questions.words import NoReading, Unclear, Words, spelled

Values = Mapping[str, Sequence[str]]  # by dimension
_KEY = r"[ _]?(?:id|no|code|name)"
_WITHOUT = (
    r"(?:excl(?:uding|ude|\.)?|ex|except|without|outside|not in|apart from|other than|ignoring|non"
    r"|not (?:counting|including)|(?:if (?:you|we) )?(?:leav(?:e|ing) out|exclude|ignore)"
    r"|(?:all|everything|everywhere) but|aside from|besides|barring|minus|omit(?:ting)?|remov(?:e|ing)|(?:but )?not"
    r"|(?:strip(?:ping)?|tak(?:e|ing)|filter(?:ing)?) out)(?: of| for| in| on)?(?: the)?"
)
_IN_A_LIST = r"(?i)\s*(?:,|/|&|,? ?(?:and|or|nor))\s*(?:the\s+)?"
_PLACES = r"\b(?:country|region|market|state|city|geo\w*|location)\b"
_COMMON, _SHORTEST = 3, 2  # values that end in a word; letters
_IN_A_NAME = 3  # words
_KINDS_OF = "customers|clients|users|visitors|riders|passengers|guests|shoppers|products|items|orders|stores"
_Found = tuple[str, str, re.Match[str]]  # a column, a value, and where it stands


def read_segments(
    words: Words, values: Values, measures: Sequence[str], are_the_same: Callable[..., bool], days: str = ""
) -> list[str]:
    """As conditions. `store 7` is read first, and then values that say by themselves what they are.

    `days` is the date column, where its rows can be picked by weekday.
    """
    lowered = words.whole.casefold()
    every = ((name, value) for name, known in values.items() for value in known)
    present = [(name, value) for name, value in every if _may_be_in(lowered, value)]
    present.sort(key=lambda pair: -len(pair[1]))
    found = [(name, value, match) for name, value in present for match in words.take(_with_its_column(name, value))]
    for name, value in present:
        # A number or a letter could stand in a question for other reasons.
        if len(value) < 2 or not re.search(r"[^\W\d]", value) or _is_in_a_measure(value, measures):
            continue
        # `Southern` is the South. `US` is a country and `us` is not.
        exact = len(value) == 2 or is_everyday(value)
        if exact and value.islower():
            continue
        said = f"(?-i:{re.escape(value)})" if exact else spelled(value)
        for match in words.take(f"(?<!which ){said}(?:e?s|ern)?"):
            also = {other: same for other, same in present if same.casefold() == value.casefold() and other != name}
            choices = [Condition(column, "=", (its,)).text for column, its in ({name: value} | also).items()]
            if also and not are_the_same(*choices):
                raise Unclear(match[0], choices, f"{value} is a value of both {name} and {next(iter(also))}.")
            found.append((name, value, match))
    found += _by_other_names(words, values, measures, are_the_same)
    found += _weekdays(words, days) if days else []
    return _conditions(words, sorted(found, key=lambda one: one[2].start()))


def _by_other_names(
    words: Words, values: Values, measures: Sequence[str], are_the_same: Callable[..., bool]
) -> Iterator[_Found]:
    """Leeds for `Leeds, West Yorkshire`, a place by its initials, and a state by its name. Two that fit are asked."""
    left, meanings = words.text.casefold(), _short_names(words, values)
    for name, known in values.items():
        for place, code in _states().items() if re.search("(?i)state", name) else ():
            if place.casefold() in left and code in known:
                # A town in another state does not take the state's name from it, as New York and Washington do.
                towns = [one for one in meanings[place.title()] if re.search(rf"\b(?:{code}|DC)\b", one[1])]
                meanings[place.title()] = [*towns, (name, code)]
        if len(known) == 2 and (whole := next((value for value in known if value.casefold() == "country"), None)):
            meanings["national"].append((name, whole))
    for called in sorted(meanings, key=len, reverse=True):
        for match in [] if _is_in_a_measure(called, measures) else words.take(spelled(called)):
            choices = [Condition(name, "=", (value,)).text for name, value in meanings[called]]
            if len(choices) > 1 and (len(dict(meanings[called])) < len(choices) or not are_the_same(*choices)):
                raise Unclear(match[0], choices, f"“{match[0]}” may be more than one thing.")
            words.read_as(match[0], choices[0])
            yield *meanings[called][0], match


def _short_names(words: Words, values: Values) -> dict[str, list[tuple[str, str]]]:
    """The values that each may stand for: their heads, their initials, or one side of a slash."""
    left, meanings = words.text.casefold(), defaultdict(list)
    capitals = set(re.findall(r"\b[A-Z]{2,3}\b", words.text))
    for name, known in values.items():
        is_a_place = suggest.names(name, _PLACES)
        heads = _heads(name, known)
        said = {head for head in heads.values() if head.casefold() in left and not is_everyday(head)}
        if are_descriptions(known):
            said = {head for head in said if " " in head}
        for value in known:
            for head in (head for head in said if re.match(rf"{re.escape(head)}(?!\w)", value)):
                meanings[head.title()].append((name, value))
            for side in value.split(" / ") if " / " in value and not is_a_description(value) else ():
                if side.casefold() in left and side.isalpha() and not (is_everyday(side) or side in said):
                    meanings[side.title()].append((name, value))
            if capitals and is_a_place and (short := "".join(part[0] for part in value.split())) in capitals:
                meanings[short].append((name, value))
    return meanings


def is_a_description(value: str) -> bool:
    """So long that no one word of it names it."""
    return len(re.findall(r"[^\W_]{2,}", value)) > _IN_A_NAME


def are_descriptions(known: Sequence[str]) -> bool:
    return sum(is_a_description(value) and "," not in value for value in known) > len(known) / 2


def _heads(name: str, known: Sequence[str]) -> dict[str, str]:
    """Each value without what follows a comma, or else without the last words that only say what kind it is of."""
    later = Counter(word for value in known for word in value.casefold().split()[1:])
    heads = {}
    for value in known:
        parts = re.split(r",| \(", value)[0].split()
        while (
            "," not in value
            and parts[1:]
            and (later[last := parts[-1].casefold()] >= _COMMON or last in name.casefold().split())
        ):
            parts.pop()
        if len(parts) == 1 and is_a_description(re.split(r",| \(", value)[0]):
            continue
        if (head := " ".join(parts)) != value and len(head) > _SHORTEST and not head.isdigit():
            heads[value] = head
    return heads


def _weekdays(words: Words, column: str) -> Iterator[_Found]:
    """ "The weekend" and "last weekend" are two particular days, and stay unread."""
    named = {"week ?days": WEEKDAYS[:5], "weekends": WEEKDAYS[5:]} | {f"{day}s": (day,) for day in WEEKDAYS}
    named |= {rf"(?<!the )(?<!last )(?<!this )(?<!that ){name[:-1]}": named[name] for name in list(named)[:2]}
    for pattern, weekdays in named.items():
        yield from ((column, day, match) for match in words.take(pattern) for day in weekdays)


def _states() -> Mapping[str, str]:
    """The codes of the United States, by name."""
    import holidays

    return holidays.country_holidays("US").subdivisions_aliases


def _may_be_in(question: str, value: str) -> bool:
    return bool(parts := re.findall(r"[^\W_]+", value.casefold())) and all(part in question for part in parts)


def _is_in_a_measure(value: str, measures: Sequence[str]) -> bool:
    return any(re.search(rf"(?i)(?<![^\W_]){spelled(value)}(?![^\W_])", name) for name in measures)


def _conditions(words: Words, found: list[_Found]) -> list[str]:
    """A word of exclusion holds for the whole list that follows it."""
    chosen: dict[tuple[str, str], list[str]] = defaultdict(list)
    operator, before = "=", None
    for name, value, match in found:
        if match is not before:
            between = words.whole[before.end() : match.start()] if before else ""
            is_next = re.fullmatch(rf"(?i)\s*(?:{VERSUS})(?: in| for| on)?(?: the)?\s*", between)
            if is_next or ((name, "=") in chosen and re.search(rf"(?i)\b(?:{VERSUS})(?!\w)", between)):
                raise NoReading("One segment cannot be set against another. Ask about each, against an earlier period.")
            words.take_before("paid (?:in|by|with)", match.start())
            is_left_out = words.take_before(_WITHOUT, match.start()) or "!=" in match[0]
            if is_left_out or words.take_after(r"(?:excluded|left out|aside)(?=\s*(?:[,:)?]|$))", match.end()):
                operator = "!="
            elif not re.fullmatch(_IN_A_LIST, between) or ((name, operator) not in chosen and between.strip() == ","):
                operator = "="
            # "The Direct channel". The first word of a name such as order_type may be what is counted.
            words.take_after("|".join(["rows|lines|entries", *re.findall(r"[^\W_]{4,}", name)[1:]]), match.end())
            if words.follows("(?:from|by|among|for)(?: the)?", match.start()) and not all(
                map(is_everyday, re.findall(r"\w+", words.text[: match.start()]))
            ):
                words.take_after(_KINDS_OF, match.end())  # "sales from trade customers" counts no customers
        chosen[name, operator].append(value)
        before = match
    return [Condition(name, operator, tuple(dict.fromkeys(named))).text for (name, operator), named in chosen.items()]


def _with_its_column(name: str, value: str) -> str:
    column = spelled(re.sub(f"(?i){_KEY}$", "", name) or name) + rf"\)?(?:{_KEY})?s?"
    return rf"{column}\s*(?:!=|[=:#])?\s*{spelled(value)}|{spelled(value)}\s+{column}"
