"""This desk's part of the demo: the café's profile, and the tour's request."""

from datetime import date, timedelta

from core.desks.post.case import Brief
from core.desks.post.details import PostDetails
from core.desks.post.records.posts import DESK, FROM_PROFILE, PROFILE_KEY, Profile
from core.desks.post.service.briefs import brief
from core.engine.callers import Caller
from core.engine.contract import Headline
from core.evidence.records import Draft
from core.evidence.report import Report
from core.evidence.wording import capital
from core.ledger.changes import changing
from core.ledger.records import Records


def finish_demo(caller: Caller) -> None:
    """Give the demo its café's profile. One that a person retracted or erased stays so."""
    caller.require("manager", DESK)
    workspace = caller.open_workspace()
    since = date(2026, 6, 9) + timedelta(weeks=workspace.weeks_moved)
    cafe = Profile(
        name="Finch & Kettle (invented)", voice="Warm, plain and a little dry", since=since,
        topics=("coffee", "baking", "behind the scenes", "events"), networks=("instagram", "facebook"),
        time_zone="Europe/London",
    )  # fmt: skip
    if not Records(workspace).revisions(Profile.kind, PROFILE_KEY):
        with changing(workspace, caller.actor) as changes:
            changes.save([Draft(PROFILE_KEY, cafe, FROM_PROFILE)], "saved the profile")


def prepared_case(caller: Caller) -> Brief:
    caller.require("analyst", DESK)
    return brief("Write an Instagram post for our new coffee")


def headline(report: Report) -> Headline:
    details = PostDetails.of(report)
    if not (details.format and (expected := details.expected)):
        return Headline("No plan to go by", "Only the network's limits")
    reach = f"Expected {expected.measure}: {expected.low:,} to {expected.high:,}"
    return Headline(f"Post a {details.format}", "\n".join(filter(None, (capital(details.slot or ""), reach))))
