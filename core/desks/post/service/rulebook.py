"""The brand's rules: the owner's words, stored with the checks that they mean."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from core.desks.post.reading.meanings import meaning_of, read_rule, stored_meaning
from core.desks.post.reading.plain_rules import read_plain
from core.desks.post.records.checks import Check, Meaning, RuleReading
from core.desks.post.records.posts import DESK, FROM_PROFILE, PROFILE_KEY, Profile
from core.desks.post.rules.breaches import Setting, breach, unusable
from core.desks.post.rules.rulebook import in_force, reading_of
from core.desks.post.service.brand import profile, save_profile
from core.desks.post.service.model_rules import proposed
from core.engine.callers import Caller
from core.engine.readings import check_records
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.readings import Reply, Status, WaitingReading
from core.evidence.records import Draft, Record
from core.evidence.rules import Rule
from core.intake.files import tidy
from core.intake.importers import MAX_RULE_LENGTH
from core.intake.validation import validation_faults
from core.ledger.changes import changing
from core.ledger.records import Records
from core.memory.history import History

CHECKS = TypeAdapter(list[Check])


class RuleLine(BaseModel):
    key: str
    text: str
    read_as: str
    checked: bool  # whether code checks all of it
    replaced_by: str | None
    source: str
    status: Status
    checks: list[Check]  # only proposed, while the status is to_check


def rules(caller: Caller) -> list[RuleLine]:
    """The rules, oldest first, each with what it means."""
    caller.require("viewer", DESK)
    return [
        RuleLine(
            key=rule.record.key, text=rule.text, read_as=rule.meaning.explained(), checked=rule.reading.whole,
            replaced_by=rule.replaced_by[-1].text if rule.replaced else None, source=rule.record.source,
            status=rule.meaning.status, checks=list(rule.meaning.checks),
        )
        for rule in in_force(_saved(caller), None)
        if rule.record
    ]  # fmt: skip


def how_read(text: str) -> str:
    """How these words would be read as a rule. Nothing is saved."""
    return read_rule(_checked(text)).explained()


def try_checks(checks: Sequence[Check], draft: str) -> list[str]:
    """How a draft breaks these checks. Nothing is saved."""
    return [fault for check in _usable(checks) if (fault := breach(check, draft, Setting()))]


def add_rule(caller: Caller, text: str, checks: Sequence[Check] | None = None) -> RuleLine:
    """Keep a rule, with the checks that it means if they are given. Said again, it becomes the newest once more."""
    caller.require("manager", DESK)
    text, workspace = _checked(text), caller.open_workspace()
    key = Rule(desk=DESK, text=text).natural_key()
    store_meanings(caller)
    said_before = Records(workspace).get(Rule, key)
    if checks is not None:
        meaning = Meaning(words=text, checks=_usable(checks), whole=bool(checks), status="confirmed", by="person")
    elif newest := [line for line in rules(caller)[-1:] if line.key == key]:
        return newest[0]
    else:
        known = said_before and stored_meaning(said_before.body)
        meaning = known or proposed(caller.services.model, [read_rule(text)])[0]
    meaning = meaning.model_copy(update={"words": text, "given_at": None})
    rule = Rule(desk=DESK, text=text, since=today(), meaning=meaning.model_dump(mode="json"))
    with changing(workspace, caller.actor) as changes:
        if changes.save([Draft(key, rule, f"an entry by {caller.actor}")], "added the rule").erased:
            raise BadInput("That rule was erased, and cannot be made again in the same words.")
        if said_before:  # restoring it is what moves it past the rules that came since
            changes.set_retracted(Rule, key, True, "said again")
            changes.set_retracted(Rule, key, False, "said again")
    return next(line for line in rules(caller) if line.key == key)


def confirm_rule(caller: Caller, key: str, checks: Sequence[Check] | None = None) -> RuleLine:
    """Say what a rule means: what was proposed, or these checks. With an empty list it is a reminder for good."""
    caller.require("manager", DESK)
    value = None if checks is None else CHECKS.dump_json(list(checks)).decode()
    check_records(caller, DESK, [Reply(reading_of(_record(caller, key)).id, value)])
    return next(line for line in rules(caller) if line.key == key)


def propose_checks(caller: Caller) -> list[RuleLine]:
    """Store a meaning for each rule that has none, and have the model, if any, propose for those that are not plain."""
    caller.require("manager", DESK)
    saved = _saved(caller)
    meanings = proposed(caller.services.model, [meaning_of(record.body) for record in saved])
    _store(caller, [pair for pair in zip(saved, meanings, strict=True) if stored_meaning(pair[0].body) != pair[1]])
    return rules(caller)


def drop_rule(caller: Caller, key: str) -> RuleLine:
    """Retract a rule, or take it out of the profile. Returns it as it was."""
    caller.require("manager", DESK)
    record = _record(caller, key)
    line = next(line for line in rules(caller) if line.key == key)
    if line.source.startswith(FROM_PROFILE) and (brand := profile(caller)):
        save_profile(caller, brand.model_dump() | {"rules": [text for text in brand.rules if text != line.text]})
    else:
        with changing(caller.required_workspace(), caller.actor) as changes:
            changes.set_retracted(Rule, key, True, "dropped the rule")
    check_records(caller, DESK, [Reply(reading_of(record).id, drop=True)])  # no report goes on asking about it
    return line


def waiting_rules(caller: Caller) -> list[WaitingReading]:
    caller.require("viewer", DESK)
    asked = [rule.record for rule in in_force(_saved(caller), None) if rule.record and rule.meaning.waits]
    return [WaitingReading(**dict(reading_of(record)), desk=DESK, title=record.body.text) for record in asked]


def take_replies(caller: Caller, replies: Sequence[Reply]) -> None:
    """A value is the rule in a plain form, or its checks as JSON. A dropped proposal leaves a reminder."""
    caller.require("manager", DESK)
    store_meanings(caller)
    by_id = {reading_of(record).id: record for record in _saved(caller)}
    _store(caller, [(by_id[one.id], _said(by_id[one.id], one)) for one in replies if one.id and one.id in by_id])


def with_meanings(drafts: list[Draft], stored: list[Record[Any]]) -> list[Draft]:
    """An imported rule is stored with its meaning. One that is on record keeps what it has."""
    known = {record.key: record.body.meaning for record in stored}

    def meant(draft: Draft) -> Draft:
        if not (isinstance(rule := draft.body, Rule) and rule.desk == DESK):
            return draft
        meaning = known.get(draft.key, read_rule(rule.text).model_dump(mode="json"))
        return replace(draft, body=rule.model_copy(update={"meaning": meaning}))

    return list(map(meant, drafts))


def store_meanings(caller: Caller) -> None:
    """A rule of an earlier release, or a pinned belief, keeps the checks with which it is first used."""
    caller.require("analyst", DESK)
    _store(caller, [(one, read_rule(one.body.text)) for one in _saved(caller) if not stored_meaning(one.body)])


def read_checks(value: str) -> RuleReading:
    """What a person typed for a rule's meaning."""
    if not value.lstrip().startswith("["):
        if plain := read_plain(_checked(value)):
            return plain
        raise BadInput(f"“{value}” is not a plain form. Say it as in “at most 4 hashtags” or “never say 'cheap'”.")
    try:
        checks = _usable(CHECKS.validate_json(value))
    except ValidationError as error:
        raise BadInput(f"These are not checks: {validation_faults(error)[0][1]}.") from None
    return RuleReading(checks=checks, whole=bool(checks))


def _said(record: Record[Rule], reply: Reply) -> Meaning:
    meaning = meaning_of(record.body)
    if reply.drop or reply.value not in (None, reading_of(record).shown):
        given = RuleReading() if reply.drop else read_checks(reply.value or "")
        meaning = meaning.model_copy(update=dict(given) | {"by": "person"})
    return meaning.model_copy(update={"status": "confirmed"})


def _store(caller: Caller, meant: Sequence[tuple[Record[Rule], Meaning]]) -> None:
    """A rule keeps its place among the others. The profile holds the meanings of its own."""
    drafts, brand, of_profile = [], profile(caller), {}
    for record, meaning in meant:
        placed = meaning.model_copy(update={"given_at": meaning.given_at or record.recorded_at})
        if brand and record.source.startswith(FROM_PROFILE):
            of_profile[placed.words] = placed
        else:
            rule = record.body.model_copy(update={"meaning": placed.model_dump(mode="json")})
            drafts.append(Draft(record.key, rule, record.source))
    if brand and of_profile:
        meanings = tuple(({one.words: one for one in brand.meanings} | of_profile).values())
        drafts.append(Draft(PROFILE_KEY, Profile.model_validate(dict(brand) | {"meanings": meanings}), FROM_PROFILE))
    if drafts:
        with changing(caller.required_workspace(), caller.actor) as changes:
            changes.save(drafts, "said what the rule means")


def _saved(caller: Caller) -> list[Record[Rule]]:
    return History(caller.existing_workspace(), caller.services.memory, caller.waits).rules(DESK)


def _record(caller: Caller, key: str) -> Record[Rule]:
    if found := next((record for record in _saved(caller) if record.key == key), None):
        return found
    raise BadInput(f"There is no rule {key}.", "List the keys with: precedent posts rules")


def _usable(checks: Sequence[Check]) -> tuple[Check, ...]:
    if fault := next(filter(None, map(unusable, checks)), None):
        raise BadInput(fault)
    return tuple(checks)


def _checked(text: str) -> str:
    text = " ".join(tidy(text).split())
    if not 0 < len(text) <= MAX_RULE_LENGTH:
        raise BadInput(f"A rule takes some words, and at most {MAX_RULE_LENGTH:,} characters.")
    return text
