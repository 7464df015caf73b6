"""The brand's profile."""

from collections.abc import Mapping
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from core.desks.post.reading.meanings import read_rule
from core.desks.post.records.networks import titles
from core.desks.post.records.posts import DESK, FROM_PROFILE, PROFILE_KEY, Profile
from core.desks.post.service.model_rules import proposed
from core.engine.callers import Caller, stored
from core.engine.contract import ImportChoice
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.records import Draft
from core.intake.validation import validated
from core.ledger.changes import changing


def profile(caller: Caller) -> Profile | None:
    """The brand's profile, if it has one."""
    caller.require("viewer", DESK)
    return next((record.body for record in stored(caller, Profile)), None)


def save_profile(caller: Caller, fields: Mapping[str, Any]) -> Profile:
    """Replace the profile, hard rules included, with these fields of `Profile`."""
    caller.require("manager", DESK)
    before = profile(caller)
    new = validated(Profile, {"since": before.since if before else today(), **fields})
    known = {meaning.words: meaning for meaning in (before.meanings if before else ())}
    meanings = proposed(caller.services.model, [known.get(text) or read_rule(text) for text in new.rules])
    new = new.model_copy(update={"meanings": tuple(meanings)})
    with changing(caller.open_workspace(), caller.actor) as changes:
        if changes.save([Draft(PROFILE_KEY, new, FROM_PROFILE)], "saved the profile").erased:
            raise BadInput("This workspace's profile was erased, and cannot be made again.")
        changes.set_retracted(Profile, PROFILE_KEY, False, "saved the profile")
    return new


@cache
def time_zones() -> list[str]:
    """The names that a profile or an import may be given."""
    return sorted(
        name for name in available_timezones() if name == "UTC" or ("/" in name and not name.startswith("Etc/"))
    )


def import_choices() -> list[ImportChoice]:
    zones, usual = {zone: zone for zone in time_zones()}, "The export's own, or else the brand's"
    return [
        ImportChoice("platform", "Network, where the file names none", titles()),
        ImportChoice("time_zone", "Time zone, where the file names none", zones, usual),
    ]
