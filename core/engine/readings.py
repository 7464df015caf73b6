"""What waits to be checked, and what people say of it. Each answer is a record, and its report is worked out again."""

from collections.abc import Sequence

from core.engine import answers
from core.engine.answers import Answered
from core.engine.callers import Caller
from core.engine.cases import ReadCase
from core.engine.contract import Checking, load_desk
from core.engine.records import desks_in_use
from core.errors import BadInput
from core.evidence.readings import Confirmation, Reading, Reply, WaitingReading, as_confirmed, reading_id, to_check
from core.evidence.records import Draft
from core.evidence.redaction import redact
from core.evidence.report import Report
from core.ledger import reports
from core.ledger.changes import changing

_LONGEST_VALUE = 2000  # characters


def readings(caller: Caller, report_id: str | None = None) -> list[WaitingReading]:
    """Those that wait for a person, in one report or in all."""
    desks, workspace = caller.require_any("viewer"), caller.existing_workspace()
    if report_id:
        return _waiting_in(answers.report(caller, report_id).report)
    if workspace is None:
        return []
    latest = {id: report for desk in desks for id, report in reports.waiting_readings(workspace, desk).items()}
    held = (reports.load_report(workspace, id)[0] for id in dict.fromkeys(latest.values()))
    found = [one for report in held for one in _waiting_in(report) if latest.get(one.id) == report.id]
    return list({one.id: one for one in (*found, *_in_records(caller))}.values())


def confirm(
    caller: Caller, ids: Sequence[str], value: str | None = None, *, field: str | None = None, drop: bool = False
) -> list[Report]:
    """Accept readings, correct one, or drop them. Returns the reports that held them, as they are now."""
    caller.require_any("analyst")
    ids = list(dict.fromkeys([ids] if isinstance(ids, str) else ids))
    if (value is not None or field) and (len(ids) != 1 or drop):
        raise BadInput("A correction is for one reading, which cannot also be dropped.")
    by_report: dict[str, list[Reply]] = {}
    by_desk: dict[str, list[Reply]] = {}
    desks = {one.id: one.desk for one in _in_records(caller)}
    for id in ids:
        reply = Reply(id, value, field, drop)
        if id in desks:
            by_desk.setdefault(desks[id], []).append(reply)
        elif held := reports.holding(caller.required_workspace(), id):
            by_report.setdefault(max(held, key=held.__getitem__), []).append(reply)
        else:
            raise BadInput(f"There is no reading {id} to check.", "List those that wait with: precedent readings")
    done = [report for desk, replies in by_desk.items() for report in check_records(caller, desk, replies)]
    for report_id, replies in by_report.items():
        saved = answers.report(caller, report_id)
        if not isinstance(saved.case, ReadCase):
            done += check_records(caller, saved.case.desk, replies)
            continue
        checked = check(caller, saved.case, saved.report, replies)
        done.append(answers.widen(caller, checked.case, checked.report))
    return done


def check(caller: Caller, case: ReadCase, report: Report, replies: Sequence[Reply]) -> Answered:
    """All replies or none. Those to an answer that is not saved stay in its case, and nothing is written."""
    caller.require("analyst", case.desk)
    checking = load_desk(case.desk).checking
    assert checking
    said = [_confirmation(case, report, checking, reply) for reply in replies]
    unstored = _store(caller, said) if report.saved else said
    case = _keeping(case, {one.reading.id for one in said}, unstored)
    answered = answers.answer_again(caller, case, report)
    if report.saved:
        _settle_elsewhere(caller, [one.reading.id for one in said])
    return answered


def check_records(caller: Caller, desk: str, replies: Sequence[Reply]) -> list[Report]:
    """For the readings of a desk's own records. Returns the saved reports that waited for them, as they are now."""
    caller.require("analyst", desk)
    if not (unchecked := load_desk(desk).unchecked):
        raise BadInput("That reading is changed where its case was brought, and not confirmed here.")
    unchecked.take(caller, replies)
    return _settle_elsewhere(caller, [reply.id for reply in replies if reply.id])


def take_back(caller: Caller, case: ReadCase, report: Report, id: str) -> Answered:
    """The reading is again what the reader made of it."""
    caller.require("analyst", case.desk)
    holders: dict[str, bool] = {}
    if report.saved and all(id != one.reading.id for one in case.confirmations):
        holders = reports.holding(caller.required_workspace(), id)
        with changing(caller.required_workspace(), caller.actor) as changes:
            changes.set_retracted(Confirmation, id, True, "taken back")
    answered = answers.answer_again(caller, _keeping(case, {id}, []), report)
    _answer_again(caller, holders.keys() - {report.id})
    return answered


def unconfirm(caller: Caller, report_id: str, ids: Sequence[str]) -> Report:
    """Take back what was said of these readings of a saved report. Returns it as it is now."""
    caller.require_any("analyst")
    saved = answers.report(caller, report_id)
    if not isinstance(case := saved.case, ReadCase):
        raise BadInput("That report holds no answers of its own.")
    if unknown := set(ids) - {one.reading.id for one in answers.as_checked(caller, case).confirmations}:
        raise BadInput(f"Nothing was said of the reading {min(unknown)} in that report.")
    report = saved.report
    for id in dict.fromkeys(ids):
        report = take_back(caller, case, report, id).report
    return report


def _in_records(caller: Caller) -> list[WaitingReading]:
    hooks = (load_desk(desk).unchecked for desk in desks_in_use(caller))
    return [one for hook in hooks if hook for one in hook.waiting(caller)]


def _waiting_in(report: Report) -> list[WaitingReading]:
    where = {"desk": report.desk, "report": report.id, "title": report.title}
    return [WaitingReading.model_validate(dict(one) | where) for one in to_check(report.readings)]


def _confirmation(case: ReadCase, report: Report, checking: Checking[ReadCase], reply: Reply) -> Confirmation:
    if reply.field and reply.field not in checking.fields:
        raise BadInput(f"There is no field {reply.field}. The fields are: {', '.join(checking.fields)}.")
    reading = _entered(case, reply) if reply.id is None else {one.id: one for one in report.readings}.get(reply.id)
    if reading is None:
        raise BadInput("That reading is no longer in the report. Reload it.")
    typed = reading.shown if reply.value is None else redact(reply.value.strip())
    field = reply.field or reading.field
    if not reply.drop and (reply.id is None or (field, typed) != (reading.field, reading.shown)):
        label = checking.fields.get(field, reading.label)
        if not 0 < len(typed) <= _LONGEST_VALUE:
            raise BadInput(f"{label} needs a value, of at most {_LONGEST_VALUE:,} characters.")
        reading = checking.corrected(reading.model_copy(update={"field": field, "label": label, "by": "person"}), typed)
    return Confirmation(desk=case.desk, scope=case.scope(), reading=as_confirmed(reading), dropped=reply.drop)


def _entered(case: ReadCase, reply: Reply) -> Reading:
    if not reply.field:
        raise BadInput("Choose what the new value is.")
    return Reading(
        id=reading_id(case.scope(), reply.field, "entered"), field=reply.field, label=reply.field, value="", shown="",
        status="confirmed", quote=redact(reply.value or ""), where="entered by a person", by="person",
    )  # fmt: skip


def _store(caller: Caller, said: Sequence[Confirmation]) -> list[Confirmation]:
    """Returns those that cannot be records again, because they were erased once."""
    erased = []
    with changing(caller.required_workspace(), caller.actor) as changes:
        for one in said:
            tally = changes.save([Draft(one.reading.id, one, f"a check by {caller.actor}")], "checked")
            if tally.retracted:
                changes.set_retracted(Confirmation, one.reading.id, False, "checked again")
            erased += [one] * tally.erased
    return erased


def _keeping(case: ReadCase, without: set[str], added: Sequence[Confirmation]) -> ReadCase:
    kept = (one for one in case.confirmations if one.reading.id not in without)
    return case.model_copy(update={"confirmations": (*kept, *added)})


def _settle_elsewhere(caller: Caller, ids: Sequence[str]) -> list[Report]:
    """Another report of the same material must not go on asking."""
    workspace = caller.required_workspace()
    held = (reports.holding(workspace, id) for id in ids)
    return _answer_again(caller, {id for holders in held for id, waits in holders.items() if waits})


def _answer_again(caller: Caller, report_ids: set[str]) -> list[Report]:
    saved = (answers.report(caller, id) for id in sorted(report_ids))
    return [answers.answer_again(caller, one.case, one.report).report for one in saved]
