"""Results, from a network's own export or from our table. A post is never added twice."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from statistics import median
from typing import Any

from pydantic import ValidationError

from core.desks.post.reading.exports.ids import read_link
from core.desks.post.reading.exports.layouts import COLUMNS
from core.desks.post.reading.exports.rows import read_posts
from core.desks.post.reading.topics import usual_topic
from core.desks.post.reading.words import terms
from core.desks.post.records.levels import format_family
from core.desks.post.records.networks import networks
from core.desks.post.records.posts import COUNTS, FIGURES, Post, has_hour
from core.evidence.clock import today
from core.evidence.export import csv_text
from core.evidence.records import Draft, Record
from core.evidence.wording import counted
from core.intake.columns import Column
from core.intake.files import Upload
from core.intake.importers import Batch
from core.intake.options import ReadOptions
from core.intake.validation import validation_faults

_EXAMPLE = {
    "id": "post-1", "published_at": "2026-03-14 09:00", "platform": "instagram", "format": "reel", "topic": "",
    "text": "An invented post; replace this row", "reach": "1840", "likes": "96", "comments": "7", "shares": "4",
    "paid": "no", "measured_at": "2026-03-21", "note": "Several asked for the recipe",
}  # fmt: skip
# How far apart two records of one post may be: with other words, with like words, and with the very same words, where
# one of them may be on another zone's clock.
_SAME_TIME, _ABOUT_THEN, _ANY_ZONE = timedelta(minutes=2), timedelta(minutes=30), timedelta(hours=15)
_ALIKE = 2 / 3  # the share of the shorter caption's words that the longer has too
_YOUNG = 3  # days; an older post had settled, by the usual setting, on whatever day the export was made
_SETTLED, _TO_COMPARE, _FAR_LESS = 2, 3, 0.5  # days; earlier posts; and a share of their median


class PostImporter:
    about = (
        "Your posts with their results: an export from Meta, LinkedIn, X, TikTok or YouTube as it comes, or a table "
        "of your own. A later export updates a post."
    )
    columns: Sequence[Column] = COLUMNS

    def template(self) -> Upload:
        return Upload("posts.csv", csv_text([_EXAMPLE.keys(), _EXAMPLE.values()]).encode())

    def read(self, upload: Upload, options: ReadOptions) -> Batch:
        table, values = read_posts(upload, options)
        rows: list[tuple[str | None, Post, str]] = []
        for row, fields in values.rows:
            try:
                id, post = fields.pop("id"), new_post(fields)
            except ValidationError as error:
                for column, fault in validation_faults(error):
                    values.refuse(table, row, column, fault)
            except ValueError as error:
                values.refuse(table, row, "measured_at", str(error))
            else:
                if post.counts and is_in_the_future(post.happened_at()):
                    fault = f"{post.happened_at()} is in the future, yet the post has figures. Check the order of dates"
                    values.refuse(table, row, "published_at", fault)
                else:
                    rows.append((id, post, table.place(row)))
        early = _cut_short([post for _, post, _ in rows])
        rows = [(id, early.get(place, post), where) for place, (id, post, where) in enumerate(rows)]
        # A table of one's own may list drafts beside posts.
        batch = Batch.of(table, values, self.columns, () if table.layout.preset else ["status"])
        _gather(rows, batch)
        if unnamed := sum(post.platform is None for _, post, _ in rows):
            batch.notes.append(f"No network is named for {counted(unnamed, 'post')}, unless you give one.")
        if unknown := sorted({post.platform for _, post, _ in rows if post.platform} - networks().keys()):
            batch.notes.append(
                f"Kept, though no plan can be made for a network that is not listed: {', '.join(unknown)}."
            )
        if early:
            batch.notes.append(
                f"Perhaps measured early, and so provisional until measured again: {counted(len(early), 'post')}."
            )
        if replies := sum(post.is_reply for _, post, _ in rows):
            batch.notes.append(f"Kept as replies, and so left out of estimates and reports: {replies:,}.")
        if unmeasured := sum(not post.counts for _, post, _ in rows):
            batch.notes.append(f"Kept with no figures, and so left out of estimates: {counted(unmeasured, 'post')}.")
        return batch

    def matched(self, drafts: Sequence[Draft], stored: Sequence[Record[Any]]) -> list[Draft]:
        """Each draft, under the key of the stored post that it is: one logged by hand has another key."""
        keys, claimed = {record.key for record in stored}, {draft.key for draft in drafts}
        by_day: dict[int, list[Record[Post]]] = defaultdict(list)
        for record in stored:
            if record.key not in claimed and (day := record.body.happened_at()):
                by_day[day.toordinal()].append(record)
        found = []
        for draft in drafts:
            day = draft.body.happened_at()
            near = [r for step in (0, -1, 1) for r in by_day.get(day.toordinal() + step, ())] if day else []
            twins = [r for r in near if r.key not in claimed and draft.key not in keys and _is_same(draft, r)]
            claimed.update(twin.key for twin in twins[:1])
            found.append(replace(draft, key=twins[0].key) if twins else draft)
        before = {record.key: record.body for record in stored}
        return [_dated(draft, before.get(draft.key)) for draft in found]


def is_in_the_future(day: date | None) -> bool:
    """Tomorrow is not, since it has begun on some brand's clock."""
    return day is not None and (day - today()).days > 1


def new_post(fields: dict[str, Any]) -> Post:
    """With a topic from its text. A young post whose figures have no date was measured today at the latest."""
    if not fields.get("topic") and (topic := usual_topic(fields.get("text") or "")):
        fields = fields | {"topic": topic, "topic_assigned": True}
    post = Post.model_validate(fields)
    age, day = post.age_when_measured, post.happened_at()
    if age is not None and age < -1:
        raise ValueError("this is before the post was published")
    if day and not post.measured_at and post.counts and (today() - day).days < _YOUNG:
        return post.model_copy(update={"measured_at": max(today(), day).isoformat()})
    return post


def _cut_short(posts: Sequence[Post]) -> dict[int, Post]:
    """By their places, those that an undated file may have caught young, dated as early as it can have been made.

    They are among its newest, and have far less than the posts before them.
    """
    dated = [(place, post, day) for place, post in enumerate(posts) if (day := post.happened_at()) and post.counts]
    newest = max((day for _, _, day in dated), default=today())
    settled = defaultdict(list)
    for _, post, day in dated:
        if (newest - day).days >= _SETTLED and post.audience and not (post.is_reply or post.paid):
            settled[post.platform, post.format].append(post.audience)
    low = {kind: _FAR_LESS * median(its) for kind, its in settled.items() if len(its) >= _TO_COMPARE}
    return {
        place: post.model_copy(update={"measured_at": newest.isoformat()})
        for place, post, day in dated
        if (newest - day).days < _SETTLED and not (post.measured_at or post.is_reply or post.audience is None)
        if post.audience < low.get((post.platform, post.format), 0)
    }


def _gather(rows: list[tuple[str | None, Post, str]], batch: Batch) -> None:
    """One draft for each post. Of two measurements of it, the later stands."""
    sharing = Counter(key for key, _ in {(post.natural_key(), post.fingerprint) for id, post, _ in rows if not id})
    drafts: dict[str, tuple[Post, str]] = {}
    for id, post, place in rows:
        key = id or post.natural_key()
        key += f"-{post.fingerprint}" if not id and sharing[key] > 1 else ""
        first, first_place = drafts.setdefault(key, (post, place))
        if first is post:
            continue
        if first == post:
            batch.notes.append(f"{place} repeats an earlier row, and counts once.")
        elif first.measured_at and post.measured_at and first.measured_at != post.measured_at:
            drafts[key] = (post, place) if post.measured_at > first.measured_at else (first, first_place)
            batch.notes.append(f"{place} measures {key} again. The later figures stand.")
        else:
            differ = any(getattr(first, name) != getattr(post, name) for name in COUNTS)
            batch.faults.append(
                f"{place} is the same post, {key}, as {first_place}, with other {'figures' if differ else 'values'}. "
                "Give each post its own id, or each measurement its measured_at."
            )
    batch.drafts = [Draft(key, post, place) for key, (post, place) in drafts.items()]


def _dated(draft: Draft, stored: Post | None) -> Draft:
    """New figures with no date of their own must not inherit the day on which the old ones were read."""
    post = draft.body
    assert isinstance(post, Post)
    if stored and not (post.measured_at and stored.measured_at) and _is_earlier(post, stored):
        kept = {name: getattr(stored, name) for name in (*FIGURES, "other", "measured_at")}
        return replace(draft, body=post.model_copy(update=kept))
    if stored and stored.measured_at and not post.measured_at and not post.counts.items() <= stored.counts.items():
        return replace(draft, body=post.model_copy(update={"measured_at": today().isoformat()}))
    return draft


def _is_earlier(post: Post, stored: Post) -> bool:
    """Counts grow, so an older export has several lower and none higher. A correction changes one."""
    gaps = [post.counts[name] - stored.counts[name] for name in COUNTS if name in post.counts.keys() & stored.counts]
    return sum(gap < 0 for gap in gaps) > 1 and max(gaps) <= 0


def _is_same(draft: Draft, record: Record[Post]) -> bool:
    new, old = draft.body, record.body
    assert isinstance(new, Post)
    if new.platform and old.platform and new.platform != old.platform:
        return False
    ids = [read_link(post.link)[1] for post in (new, old)]
    if all(ids):
        return ids[0] == ids[1]
    if not (draft.key.startswith(new.natural_key()) or record.key.startswith(old.natural_key())):
        return False  # two ids are two posts
    if new.format and old.format and (format_family(new.format) == "story") != (format_family(old.format) == "story"):
        return False
    apart = _apart(new, old)
    if new.text and old.text and new.fingerprint == old.fingerprint:
        return new.happened_at() == old.happened_at() if apart is None else apart < _ANY_ZONE
    ours, theirs = terms(new.text), terms(old.text)
    alike = bool(ours and theirs) and len(ours & theirs) >= _ALIKE * min(len(ours), len(theirs))
    return apart is not None and apart <= (_ABOUT_THEN if alike or not (new.text and old.text) else _SAME_TIME)


def _apart(new: Post, old: Post) -> timedelta | None:
    if not (has_hour(new.published_at) and has_hour(old.published_at)):
        return None
    first, second = (datetime.fromisoformat(post.published_at or "") for post in (new, old))
    if not (first.tzinfo and second.tzinfo):
        first, second = first.replace(tzinfo=None), second.replace(tzinfo=None)
    return abs(first - second)
