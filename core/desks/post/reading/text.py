"""What a caption holds, as the networks count it: hashtags, emoji, links and length, in any script."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

import emoji
import regex

from core.desks.post.records.networks import Counted

X_LINK_LENGTH = 23
_X_LIGHT = ((0, 0x10FF), (0x2000, 0x200D), (0x2010, 0x201F), (0x2032, 0x2037))  # all else weighs 2
_MOST_LABEL, _MOST_LINK = 63, 4096

_TAG_PART = r"\p{L}\p{M}\p{Nd}_\u200c\u200d\u05be\u05f3\u05f4\uff5e\u301c\u309b\u309c\u30a0\u30fb\u3003\u0f0b\u0f0c\xb7"
_HASHTAG = regex.compile(
    rf"(?<![{_TAG_PART}&](?<![\ufe0e\ufe0f]))(?:[#＃](?![\ufe0f\u20e3])(?=[{_TAG_PART}]*[\p{{L}}\p{{M}}])"
    rf"(?P<tag>[{_TAG_PART}]++))++(?!://)"
)
_MENTION = regex.compile(r"(?<![\w.+-])[@＠]\w(?:[\w.]*\w)?")
_GENERIC_DOMAINS = """com net org edu gov mil int info biz name pro app dev xyz online site store shop blog cafe coffee
club art design studio tech news link live life world social media agency page email cloud photo photography bar
restaurant pizza wine beer fit yoga events community london nyc berlin paris eu uk su"""
_PATH_PART = r"\p{Latin}\p{Cyrillic}0-9!*';:=+,.$/%#\[\]\-–_~&|@?"
_PATH_END = r"\p{Latin}\p{Cyrillic}0-9=_#/+\-&"
_BRACKETED = rf"\([{_PATH_PART}]*\)"
_TAIL = rf"(?::\d+)?(?:/|(?=\?))?(?:(?<=/)|(?=\?))(?:(?:[{_PATH_PART}]|{_BRACKETED})*(?:[{_PATH_END}]|{_BRACKETED}))?"
_PROSE_SIGNS = "©®™"  # emoji only where U+FE0F asks for their picture


@dataclass(frozen=True)
class Span:
    text: str
    start: int
    end: int


def hashtags(text: str) -> list[Span]:
    """`#one#two` is two, as Instagram counts them. What follows the # of a link is none."""
    inside = links(text)
    return [
        Span(text[start - 1 : end], start - 1, end)
        for match in _HASHTAG.finditer(text)
        for start, end in match.spans("tag")
        if not any(link.start <= start < link.end for link in inside)
    ]


def emojis(text: str) -> list[Span]:
    """A family, a flag or a skin tone is one."""
    found = [] if text.isascii() else [Span(m[0], *m.span()) for m in regex.finditer(r"\X", text) if _is_emoji(m[0])]
    return [span for span in found if span.text not in _PROSE_SIGNS and not span.text.endswith("\ufe0e")]


def mentions(text: str) -> list[Span]:
    inside = links(text)
    found = [Span(match[0], *match.span()) for match in _MENTION.finditer(text)]
    return [span for span in found if not any(link.start <= span.start < link.end for link in inside)]


@lru_cache(maxsize=256)
def links(text: str) -> tuple[Span, ...]:
    matches = _link().finditer(text) if "." in text else ()
    return tuple(Span(m[0], *m.span()) for m in matches if len(m[0]) <= _MOST_LINK and _is_host(m["host"]))


def matching(pattern: str, text: str) -> list[Span]:
    return [Span(match[0], *match.span()) for match in regex.finditer(pattern, text)]


def sentences(text: str) -> list[Span]:
    """Each with its closing marks and the emoji that follow them. A line's end closes one too."""
    return matching(
        r"\S(?:[^\n.!?…]|[.!?…]++(?=[^\s.!?…”\"')]))*(?:[.!?…]+[”\"')]*(?: ?[\p{So}\p{Sk}\ufe0f\u200d])*)?", text
    )


def without(text: str, spans: list[Span]) -> str:
    for span in sorted(spans, key=lambda span: -span.start):
        text = text[: span.start] + text[span.end :]
    text = regex.sub(r"[ \t]+(?=[\s.,!?])|(?<=\n) +", "", text)
    return regex.sub(r"\n{3,}", "\n\n", text).strip()


def length(text: str, counted: Counted) -> int:
    if counted == "x":
        return _weight(unicodedata.normalize("NFC", text))
    if counted == "utf16":
        return len(text.encode("utf-16-le", errors="replace")) // 2
    if counted == "threads":
        return len(text) + sum(len(span.text.encode()) - len(span.text) for span in emojis(text))
    if counted == "mastodon":
        for link in reversed([link for link in links(text) if "://" in link.text]):
            text = text[: link.start] + "x" * X_LINK_LENGTH + text[link.end :]
        text = regex.sub(r"(?<!\w)(@\w+)@[\w.-]*\w", r"\1", text)
    if counted in ("graphemes", "mastodon"):
        return len(regex.findall(r"\X", text))
    return len(text.encode(errors="replace")) if counted == "bytes" else len(text)


def _weight(text: str) -> int:
    found = links(text)
    edges = [0, *(edge for link in found for edge in (link.start, link.end)), len(text)]
    total = X_LINK_LENGTH * len(found)
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for cluster in regex.findall(r"\X", text[start:end]):
            pictured = cluster not in "©®" and _is_emoji(cluster)
            total += 2 if pictured else sum(1 if _is_light(character) else 2 for character in cluster)
    return total


def _is_light(character: str) -> bool:
    return any(first <= ord(character) <= last for first, last in _X_LIGHT)


def _is_emoji(cluster: str) -> bool:
    if cluster.isascii():
        return False
    return emoji.is_emoji(cluster) or emoji.is_emoji(cluster[0]) or emoji.is_emoji(cluster.replace("\ufe0f", ""))


def _is_host(host: str) -> bool:
    sizes = [len(label) if label.isascii() else 4 + len(label.encode("punycode")) for label in host.split(".")]
    return max(sizes) <= _MOST_LABEL


@cache
def _link() -> regex.Pattern[str]:
    from babel import Locale

    countries = [code.lower() for code in map(str, Locale("en").territories) if code.isalpha()]
    known = "|".join([*_GENERIC_DOMAINS.split(), *countries])
    label, latin = r"[^\s\p{P}\p{C}$+<=>^`|~]", r"[\p{Latin}0-9]"
    full = rf"https?://(?P<host>(?:{label}++(?:[-_]+{label}++)*+\.)+(?:[a-z]{{2,}}|xn--\w+|\p{{L}}{{2,}}))"
    bare = rf"(?<![-_./+]|{latin})(?P<host>(?:{latin}++(?:-+{latin}++)*+\.)+(?:{known}))"
    return regex.compile(rf"(?i)(?<![a-z0-9@＠$#＃])(?:{full}|{bare})(?![a-z0-9@+-])(?:{_TAIL}|:\d+)?")
