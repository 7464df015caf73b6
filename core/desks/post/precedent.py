"""The two recalls of every request, and the gate that says which recalled posts are related to it."""

import re
from dataclasses import dataclass

from core.desks.post.records import Post
from core.desks.post.results import Brand
from core.desks.post.words import terms
from core.evidence.records import Record
from core.memory.history import History, Hit

STANDING = "What customers and followers asked for, praised or complained about"
# A post is related if it is close in meaning, or fairly close and shares a word with the request.
CLOSE, FAIRLY_CLOSE = 0.48, 0.3
_ASKING = re.compile(r"(?i)\b(?:ask|question|want|request|wonder|complain|confus)|\?")
MOST_RELATED, _MOST_NOTES = 5, 3
_SEARCHED_BY_WORDS = 1000  # the latest posts, while Hindsight cannot be asked


@dataclass(frozen=True)
class Remembered:
    related: list[Record[Post]]  # the nearest first
    noted: list[Record[Post]]  # those whose audience notes should shape this post


def remember(history: History, brand: Brand, request: str, subject: str) -> Remembered:
    asked, standing = history.like(Post, [subject or request, STANDING])
    wanted = terms(subject)
    related = [hit.record for hit in asked if wanted and hit.record.body.counts and _passes(hit, wanted)]
    if not history.complete and wanted:
        shared = [(len(wanted & _terms(post)), post) for post in brand.posts[:_SEARCHED_BY_WORDS] if post.body.counts]
        by_words = [
            post for count, post in sorted(shared, key=lambda pair: -pair[0]) if count >= (len(wanted) + 2) // 3
        ]
        related = list({post.key: post for post in (*related, *by_words)}.values())
    # Notes come from the ledger, exactly: recall only says which of them matter most now.
    noted = [post for post in brand.posts if post.body.note]
    noted.sort(key=lambda post: not _ASKING.search(post.body.note))  # what people asked for, latest first
    close = {post.key: place for place, post in enumerate(related)}
    heard = [hit.record for hit in standing if hit.record.body.note]
    on_subject = sorted((post for post in noted if post.key in close), key=lambda post: close[post.key])
    on_subject += [post for post in noted[:_SEARCHED_BY_WORDS] if wanted & terms(post.body.note)]
    ordered = [*on_subject[: _MOST_NOTES - 1], *noted[:1], *heard, *noted[:_MOST_NOTES]]
    each_once = {post.body.note.casefold(): post for post in reversed(ordered)}
    notes = [each_once[note] for note in dict.fromkeys(post.body.note.casefold() for post in ordered)]
    return Remembered(related[:MOST_RELATED], notes[:_MOST_NOTES])


def _passes(hit: Hit[Post], wanted: frozenset[str]) -> bool:
    return hit.similarity >= (FAIRLY_CLOSE if wanted & _terms(hit.record) else CLOSE)


def _terms(post: Record[Post]) -> frozenset[str]:
    return terms(f"{post.body.text} {post.body.note} {post.body.topic or ''}")
