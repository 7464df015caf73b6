"""A message, and perhaps a draft, as a case for `answer`."""

import re
from datetime import date

from core.desks.post.case import MOST_BRIEF, MOST_DRAFT, MOST_EARLIER, Brief
from core.desks.post.details import PostDetails
from core.desks.post.reading.request import READOUT, split_draft
from core.desks.post.records.jobs import EACH_NETWORK, JOBS, Job
from core.desks.post.records.networks import named_in, network, networks
from core.desks.post.records.posts import DESK
from core.desks.post.service.lessons import usual_network
from core.engine.callers import Caller
from core.errors import Ambiguous, BadInput
from core.evidence.redaction import redact
from core.evidence.report import Report
from core.evidence.wording import counted, joined, listed
from core.intake.dates import date_order, read_moment, without_clock
from core.intake.documents import read_document
from core.intake.files import Upload, tidy, tidy_file


def brief(
    text: str,
    platform: str | None = None,
    draft: Upload | str | None = None,
    *,
    format: str | None = None,
    at: str | None = None,
    paid: bool = False,
    job: Job | None = None,
) -> Brief:
    """A message, and perhaps a draft to check, as a case. With no `platform`, the text must name one network."""
    if draft is None and (split := split_draft(text.strip())):
        text, draft = split
    text = tidy(text).strip() or (_in_words(job) if job else "")
    words = _as_written(draft) if isinstance(draft, Upload) else draft
    if words is not None:
        words = re.sub("[\ud800-\udfff\0]", "", re.sub("\r\n?", "\n", words)).strip("\n")
        if not words.strip():
            raise BadInput("The draft is empty.")
    if not text and words is None:
        raise BadInput("Say what you want: a post to plan, a question, or a rule.")
    if len(text) > MOST_BRIEF or len(words or "") > MOST_DRAFT:
        raise BadInput(f"A message may have {MOST_BRIEF:,} characters, and a draft {MOST_DRAFT:,}.")
    if not (platform := platform or named_network(text)):
        raise BadInput(f"Say which network: {', '.join(networks())}.", "Use --platform.")
    return Brief(
        text=redact(text) or "Check my draft", platform=network(platform).name, draft=words,
        format=(format or "").strip().lower() or None, at=moment(at, "The posting time") if at else None, paid=paid,
        job=job and job.model_copy(update={"about": redact(job.about), "sides": tuple(map(redact, job.sides))}),
    )  # fmt: skip


def named_network(text: str) -> str | None:
    """The network that a message names, if it names just one."""
    named = named_in(text)
    return named[0] if len(named) == 1 else None


def continued(case: Brief, before: Brief, report: Report) -> Brief:
    """The case as the next turn of a conversation. Of the last answer, only its caption goes along."""
    details = PostDetails.of(report)
    earlier = (*before.earlier, before.text)[-MOST_EARLIER:]
    caption = details.captions[0].text if details.captions else details.caption or before.last_caption
    return case.model_copy(update={"earlier": earlier, "last_caption": caption})


def readout_brief(caller: Caller, *, platform: str | None = None, until: date | None = None) -> Brief:
    """The case whose answer is the readout of the week to `until`, or to today."""
    caller.require("analyst", DESK)
    return brief(READOUT, platform or usual_network(caller), at=str(until) if until else None)


def moment(text: str, name: str) -> str:
    """A day or a time that a person typed for what `name` names, in ISO form."""
    try:
        return read_moment(text.strip(), date_order([(without_clock(text), name)])).isoformat()
    except Ambiguous:
        raise BadInput(f"{name}: {text} reads both ways. Write it year first, as in 2026-03-14 09:00.") from None
    except ValueError as error:
        raise BadInput(f"{name}: {text!r} {error}. Write it as in 2026-03-14 09:00.") from None


def _in_words(job: Job) -> str:
    """The request that the controls make, which is its report's title."""
    sides = [side for side in job.sides if side != EACH_NETWORK]
    everywhere = EACH_NETWORK in job.sides
    if job.kind == "compare":
        opening = joined("Compare", "all networks" if everywhere else " against ".join(sides) or "posts")
    else:
        ranking = f"{'Worst' if job.worst else 'Top'} {counted(job.count, 'post')}"
        opening = joined(
            ranking if job.kind == "top" else JOBS.get(job.kind, job.kind.capitalize()),
            f"about {job.about}" if job.about else "",
            f"({listed(sides)})" if sides else "",
            "for all networks" if everywhere else "",
        )
    return joined(
        opening,
        f"by {job.measure}" if job.measure else "",
        f"in {job.period}" if job.period else "",
        f"against {job.against}" if job.against else "",
    )


def _as_written(upload: Upload) -> str:
    """Invisible characters count toward a network's limit, so a draft is not tidied as other files are."""
    upload.refuse_unreadable()
    if upload.data.startswith((b"PK\x03\x04", b"%PDF")):
        return "\n".join(block.text for block in read_document(upload).blocks)
    written = upload.decoded().text
    tidy_file(upload.name, written)  # refuses one that is blank
    return written
