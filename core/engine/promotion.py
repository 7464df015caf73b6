"""Making a rule of one of Hindsight's observations. It becomes evidence because a manager said it."""

from typing import Any

from core.engine.callers import Caller
from core.engine.inspector import Insight, insights
from core.engine.kinds import desk_of
from core.engine.records import get_record
from core.engine.registry import listing
from core.errors import BadInput
from core.evidence import clock
from core.evidence.digests import digest
from core.evidence.records import Draft, Record
from core.evidence.rules import PROMOTED, Rule
from core.evidence.wording import listed
from core.intake.importers import MAX_RULE_LENGTH
from core.ledger.changes import changing
from core.ledger.records import Records


def id_of(insight: Insight) -> str:
    """It changes with the words, so that nobody promotes what they have not read."""
    return f"o-{digest(insight.text, 10)}"


def desks_of(insight: Insight) -> list[str]:
    return list(dict.fromkeys(desk_of(record.body) for record in insight.records))


def source_of(insight: Insight) -> str:
    return f"{PROMOTED} {id_of(insight)}"


def can_be_promoted(insight: Insight) -> bool:
    return insight.form == "observation" and bool(insight.text)


def promote(caller: Caller, id: str, desk: str | None = None, text: str | None = None) -> Record[Any]:
    """Keep it as a standing rule at the desk of its records, in its own words or in the manager's."""
    caller.require_any("manager")
    found = next((item for item in insights(caller) if id_of(item) == id and can_be_promoted(item)), None)
    if not found:
        raise BadInput(
            "That observation has changed or gone, or its records are being indexed. Look at the list again."
        )
    desks = desks_of(found)
    if desk not in desks and (desk or len(desks) > 1):
        raise BadInput(f"Choose the desk that the rule is for: {listed([listing(d).name for d in desks], 'or')}.")
    rule = Rule(
        desk=desk or desks[0], text=" ".join((found.text if text is None else text).split()), since=clock.today()
    )
    caller.require("manager", rule.desk)
    if not 0 < len(rule.text) <= MAX_RULE_LENGTH:
        raise BadInput(f"Write the rule in up to {MAX_RULE_LENGTH:,} characters.")
    key, workspace = rule.natural_key(), caller.required_workspace()
    with changing(workspace, caller.actor) as changes:
        if not (known := Records(workspace).get(Rule, key)):
            if changes.save([Draft(key, rule, source_of(found))], "promoted an observation").erased:
                raise BadInput("That rule was erased, and cannot be made again in the same words.")
        elif known.retracted:
            changes.set_retracted(Rule, key, False, "promoted again")
        else:
            raise BadInput("The desk has that rule already.")
    return get_record(caller, Rule.kind, key)
