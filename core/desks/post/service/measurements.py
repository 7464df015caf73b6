"""Results that a person enters: a post logged by hand, one that followed a plan, or a correction."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from core.desks.post.case import MOST_DRAFT, Brief
from core.desks.post.reading.exports.ids import read_link
from core.desks.post.reading.exports.importer import PostImporter, is_in_the_future, new_post
from core.desks.post.records.posts import COUNTS, DESK, Post, has_hour
from core.desks.post.service.brand import profile
from core.desks.post.service.briefs import moment
from core.engine import answers
from core.engine.callers import Caller
from core.engine.records import retract
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.records import Draft, Record
from core.intake.dates import read_zone
from core.intake.validation import validating
from core.intake.values import read_tally
from core.ledger.changes import changing
from core.ledger.records import Records


class Measured(BaseModel):
    """What a person typed. Whatever is None is left as it is."""

    at: str | None = None
    platform: str | None = None
    format: str | None = None
    topic: str | None = None
    text: str | None = None
    counts: Mapping[str, str | int | None] = {}  # by the names in COUNTS; "1.2K" will do
    paid: bool | None = None
    measured_at: str | None = None  # default: today
    note: str | None = None
    link: str | None = None
    reply: bool | None = None


def log(caller: Caller, entry: Measured) -> Record[Post]:
    """Keep a post that went out and was measured. One with the same link, or time and text, is updated."""
    caller.require("analyst", DESK)
    return _logged(caller, _fields(caller, entry))


def record(caller: Caller, report_id: str, entry: Measured) -> Record[Post]:
    """The post that followed a plan. Its text is the owner's draft, or must be given: a proposal is never assumed."""
    caller.require("analyst", DESK)
    case = answers.report_at(caller, DESK, report_id).case
    assert isinstance(case, Brief)
    given = _fields(caller, entry)
    under_it = [post for post in Records(caller.required_workspace()).find(Post) if post.body.report == report_id]
    before = [post for post in under_it if _says_nothing_else(given, post.body)]
    if len(before) > 1:
        raise BadInput("Several posts followed this plan. Give the posting time or the text of the one you mean.")
    if before:
        return update(caller, before[0].key, entry)
    known = {"platform": case.platform, "text": case.draft, "format": case.format, "paid": case.paid or None}
    entry = Measured.model_validate(known | entry.model_dump(exclude_none=True))
    return _logged(caller, _fields(caller, entry) | {"report": report_id})


def update(caller: Caller, key: str, entry: Measured) -> Record[Post]:
    """Give a post new figures, a note, or a corrected text, topic, format or time."""
    caller.require("analyst", DESK)
    if not (fields := _fields(caller, entry)):
        raise BadInput("Give something to change.", "Use --topic, --note or --reach, for example.")
    return _revise(caller, key, fields | ({"published_on": None} if entry.at else {}))


def remove(caller: Caller, key: str) -> Record[Post]:
    """Retract a post. It stops counting at once, and can be restored."""
    caller.require("analyst", DESK)
    return retract(caller, Post.kind, key, "removed by hand")


def _says_nothing_else(fields: dict[str, Any], post: Post) -> bool:
    """Whether all that tells posts apart, as far as it is given, is this post's."""
    other = post.model_copy(update=fields)
    same_text = not post.text or other.fingerprint == post.fingerprint
    same_link = not post.link or other.link == post.link
    return same_text and same_link and other.instant == post.instant


def _logged(caller: Caller, fields: dict[str, Any]) -> Record[Post]:
    linked, id = read_link(fields.get("link", ""))
    fields.setdefault("platform", linked)
    if not (fields["platform"] and "published_at" in fields):
        raise BadInput("A post takes its network and its real posting time.", "Use --platform and --at.")
    if not fields.keys() & set(COUNTS):
        raise BadInput(
            "A post becomes evidence once it is measured. Give a figure.", "Use --reach or --views, for example."
        )
    post, workspace = _valid(fields), caller.open_workspace()
    stored = [record for gone in (False, True) for record in Records(workspace).find(Post, retracted=gone)]
    [draft] = PostImporter().matched([Draft(id or post.natural_key(), post, f"an entry by {caller.actor}")], stored)
    by_key = {record.key: record.body for record in stored}
    if (twin := by_key.get(draft.key)) and not _is_it(post, twin):
        told_apart = (post.text and twin.text) or (post.format and twin.format and post.format != twin.format)
        if not told_apart:
            raise BadInput(
                f"A post is on record for that time already, as {draft.key}. Update that one, or, if this is "
                "another, give each its text or its link."
            )
        draft = replace(draft, key=id or f"{post.natural_key()}-{post.fingerprint}")
    if draft.key in by_key:
        return _revise(caller, draft.key, {name: value for name, value in fields.items() if name != "published_at"})
    with changing(workspace, caller.actor) as changes:
        if changes.save([draft], "logged by hand").erased:
            raise BadInput(f"The post {draft.key} was erased, and cannot be made again.")
    return _stored(caller, draft.key)


def _is_it(post: Post, twin: Post) -> bool:
    ids = [read_link(one.link)[1] for one in (post, twin)]
    return ids[0] == ids[1] if all(ids) else bool(post.text) and post.fingerprint == twin.fingerprint


def _revise(caller: Caller, key: str, fields: dict[str, Any]) -> Record[Post]:
    def edit(post: Post) -> Post:
        topic = {"topic_assigned": False} if "topic" in fields else {}
        return _valid(post.model_dump() | fields | topic)

    with changing(caller.required_workspace(), caller.actor) as changes:
        changes.revise(Post, key, edit, "updated by hand", f"an entry by {caller.actor}")
    return _stored(caller, key)


def _fields(caller: Caller, entry: Measured) -> dict[str, Any]:
    fields = entry.model_dump(exclude_none=True, exclude={"at", "counts", "measured_at"})
    if max(len(entry.text or ""), len(entry.note or "")) > MOST_DRAFT:
        raise BadInput(f"A text or a note may have {MOST_DRAFT:,} characters.")
    for name, typed in entry.counts.items():
        if name not in COUNTS:
            raise BadInput(f"There is no figure {name}. The figures are: {', '.join(COUNTS)}.")
        try:
            fields |= {name: read_tally(str(typed).strip())} if typed not in (None, "") else {}
        except ValueError as error:
            raise BadInput(f"{name}: {typed!r} {error}.") from None
    if entry.measured_at or fields.keys() & set(COUNTS):
        fields["measured_at"] = moment(entry.measured_at, "The day of measuring") if entry.measured_at else str(today())
    if entry.at:
        fields["published_at"] = _on_the_brands_clock(caller, moment(entry.at, "The posting time"))
    return fields


def _on_the_brands_clock(caller: Caller, at: str) -> str:
    """With its zone, a typed time can be matched to an export's, which may be on another clock."""
    brand, posted = profile(caller), datetime.fromisoformat(at)
    if is_in_the_future(posted.date()):
        raise BadInput(f"{at[:10]} is in the future. Log a post once it has gone out.")
    if brand and brand.time_zone and has_hour(at) and not posted.tzinfo:
        return posted.replace(tzinfo=read_zone(brand.time_zone)).isoformat()
    return at


def _valid(fields: dict[str, Any]) -> Post:
    try:
        with validating():
            return new_post(fields)
    except ValueError as error:
        raise BadInput(f"The time of measuring: {error}.") from None


def _stored(caller: Caller, key: str) -> Record[Post]:
    found = Records(caller.required_workspace()).get(Post, key)
    assert found
    return found
