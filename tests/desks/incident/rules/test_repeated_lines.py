"""A past log line that an alert repeats is never missed, and a line that is only like it confirms nothing."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.incident.case import IncidentThresholds
from core.desks.incident.rules.echoes import Listener
from core.desks.incident.rules.first_read import first_read
from core.desks.incident.rules.outcomes import Happened
from core.desks.incident.service import postmortems
from tests.support.incidents import postmortem, read, team, triage

EVENT = (
    "Warning FailedAttach 9m (x12 over 14m) scheduler, eu-west-batch-highmem-pool-7 Attacher.Prepare failed for claim "
    '"thumbnail-cache" : rename /srv/agent/claims/0b1c22d4-9e10-4a77-b2f3-5d6e7f8091a2'
    "/0b1c22d4-9e10-4a77-b2f3-5d6e7f8091a3/0b1c22d4: read-only file system"
)
UNSEEN = """
    # Thumbnails stopped
    ## Root cause
    A template was registered twice.

    > {line}

    ## Resolution
    We removed the second template.
"""


def structured(error, order):
    fields = {"component": "render", "level": "fatal", "error": error, "msg": "Could not start the template loader"}
    return json.dumps({name: fields[name] for name in order.split()})


def offered(report):
    return [one["line_to_confirm"] for one in report.details["hypotheses"] if "line_to_confirm" in one]


def test_a_long_line_is_known_by_its_end():
    me = team({"PM-1": postmortem("The host's controller broke.", EVENT, symptom="Jobs stuck", service="thumbs")})
    start = 'Jobs stuck\nWarning FailedAttach Attacher.Prepare failed for claim "thumbnail-cache" : rename /srv/agent: '
    assert triage(me, start + "read-only file system").verdict == "seen_before"
    assert triage(me, start + "permission denied").verdict != "seen_before"


@pytest.mark.parametrize("order", ["component error level msg", "component level msg error"])
def test_a_structured_line_is_known_by_its_error(order):
    line = structured("duplicate template banner", order)
    me = team({"PM-1": UNSEEN.format(line=line)})
    assert triage(me, f"Render pods restart\n{line}").verdict == "seen_before"
    assert triage(me, f"Render pods restart\n{structured('bad checksum', order)}").verdict != "seen_before"


def test_a_structured_line_is_known_without_its_other_fields():
    line = structured("duplicate template banner", "level error msg")
    me = team({"PM-1": UNSEEN.format(line=line[:-1] + ', "target": "feature_flags::deploy", "thread": "main worker"}')})
    assert triage(me, 'Render pods restart\n{"level": "fatal", "error": "duplicate template"}').verdict != "seen_before"
    assert triage(me, f"Render pods restart\n{line}").verdict == "seen_before"


def test_a_line_that_proves_nothing_is_still_named_and_its_fix_is_doubted():
    text = '# Uploads failed\n## Summary\nWe saw "no space left on device".\n## Resolution\nWe freed the watches.'
    report = triage(team({"PM-1": text}), "Builds fail\nbuilder: no space left on device")
    assert report.verdict == "new_trigger"
    assert "A line of this alert is also in PM-1" in report.summary
    assert report.details["told"] == ["“We freed the watches.” (PM-1, whose cause may not be this one)"]


@pytest.mark.parametrize("prompt", ["$", "jo@box:~/render$", "laptop:render jo$", "[root@box render]#"])
def test_a_command_is_no_signature(prompt):
    logs = f"{prompt} renderctl list templates --failed\nERROR duplicate template banner"
    past = read(postmortem("renderctl had registered templates twice.", logs))
    assert [mark.text for mark in past.signature] == ["duplicate template banner"]


def test_the_address_of_a_link_is_not_blamed():
    cause = "A bad alias, see https://example.com/render-farm/pull/7 for more."
    assert read(postmortem(cause, "10:00:01 INFO joined render farm")).signature == ()


def test_a_confirmed_cause_is_recorded_whole():
    cause = f"After {'a long and winding rollout, ' * 9}the template was registered twice."
    me = team({"PM-1": postmortem(cause, "ERROR duplicate template banner in registry")})
    report = triage(me, "Connection pool exhausted\nERROR duplicate template banner in registry")
    api.incident.record(me, report.id, Happened(confirm=True))
    assert [record.body.cause for record in api.incident.postmortems(me)] == [cause, cause]


SHARD = "indexer: WARNING shard manifest points at a missing segment"


@pytest.mark.parametrize(
    ("told", "verdict"),
    [
        ("- 10:05 We noticed this: WARNING shard manifest points at a missing segment", "seen_before"),
        ("The indexer said that its shard manifest points at a\nmissing segment.", "seen_before"),
        ("| 10:05 | “Shard manifest points at a missing segment” |", "seen_before"),
        ("That shard manifest points at a missing segment was a red herring.", "new_trigger"),
        ("A segment was missing, and the manifest of one shard points at it.", "first_time"),
    ],
)
def test_a_line_is_known_wherever_the_postmortem_gives_it_word_for_word(told, verdict):
    report = triage(team({"PM-1": f"# Stale results\n## Timeline\n{told}"}), f"Search is slow\n{SHARD}")
    assert report.verdict == verdict
    assert ("unconfirmed" in " ".join(claim.text for claim in report.claims)) == (verdict != "seen_before")


def test_an_alerts_title_in_a_postmortem_confirms_nothing():
    title = "CRITICAL: partner invoices rejected for premium tenants"
    me = team({"PM-1": f"# Billing broke\n## Timeline\n- 10:00 We were paged with {title}"})
    report = triage(me, f"{title}\nqueue is at 40")
    assert report.verdict != "seen_before"
    assert "also in PM-1" in report.summary


def test_a_symptom_that_ends_in_an_error_code_is_known_by_that_code():
    line = "pod failed to launch on any node (pool-3): {}"
    me = team({"PM-1": postmortem("Each host can hold only 16 volumes.", line.format("TooManyAttachedVolumes"))})
    verdicts = [triage(me, line.format(code)).verdict for code in ("TooManyAttachedVolumes", "TaintNotTolerated")]
    assert verdicts == ["seen_before", "new_trigger"]
    assert read(postmortem("A bad image.", line.format("BackoffLimitExceeded"))).signature == ()


@pytest.mark.parametrize(
    ("told", "line"),
    [
        (
            "| 15:44 | Found a kernel message: thumb_loop woke zone-reclaimer. |",
            "[88.40] thumb_loop woke zone-reclaimer: mask=1",
        ),
        (
            "It said Connection refused because there are too many open connections",
            "db: Connection refused because there are too many open connections",
        ),
        (
            '- "spool is not drained"',
            "E0414 06:52:10.441 agent.go:18] halting - [spool is not drained: last seen 4m ago]",
        ),
    ],
)
def test_a_line_that_is_repeated_is_named_and_one_word_from_a_person_makes_it_a_repeat(told, line):
    me, alert = team({"PM-1": f"# Stale results\n## Timeline\n{told}"}), f"Something is odd\n{line}"
    before = triage(me, alert)
    assert (before.verdict, "also in PM-1" in before.summary) == ("new_trigger", True)
    assert "new" not in before.summary and before.details["heading"]
    api.incident.add_signature(me, "PM-1", *offered(before))
    after = triage(me, alert)
    assert (after.verdict, offered(after)) == ("seen_before", [])
    api.incident.correct(me, "PM-1", api.incident.Correction(signature=[]))
    assert triage(me, alert).summary == before.summary


def test_a_symptom_is_not_offered_as_the_signature_of_a_known_trigger_nor_a_line_that_two_causes_gave():
    pool = "ERROR HikariPool-1 - Connection is not available, request timed out after 30000ms"
    limit = postmortem(
        "pgbouncer reached max_client_conn.", f"{pool}\nWARN no more connections allowed (max_client_conn)"
    )
    for number, pasts in enumerate([[limit], [postmortem(cause, pool) for cause in ("A sale.", "A migration.")]]):
        me = team({f"PM-{n}": text for n, text in enumerate(pasts)}, workspace=f"team{number}")
        assert offered(triage(me, pool)) == []


def test_an_error_quoted_in_the_summary_is_more_than_a_symptom():
    line = "cannot append replica stream: journal is sealed"
    me = team({"PM-1": f"# Stalled sync\n\nCron told us that the copy failed with `{line}`."})
    assert triage(me, f"Cron mail\n{line}").verdict == "seen_before"


WORDS = st.lists(
    st.sampled_from(["spool", "ledger", "quorum", "shard", "lease", "beacon", "relay", "socket", "cursor", "digest"]),
    max_size=9,
)


@given(WORDS, WORDS.filter(lambda words: len(set(words)) > 4), WORDS, st.sampled_from([" ", "\n", ", ", " `"]))
def test_a_message_is_heard_wherever_a_text_has_it(before, message, after, between):
    read = first_read(api.incident.read(f"10:00:01 ERROR worker-7: {' '.join(message)}"), IncidentThresholds())
    [echo] = Listener(read).echoes(" 12:30 ".join([" ".join(before), between.join(message), " ".join(after)]))
    assert echo.text == " ".join(message)
    assert re.findall("[a-z]+", echo.as_told()[0]) == message


@pytest.mark.parametrize(("day", "verdict"), [("2026-03-02", "seen_before"), ("2026-03-04", "new_trigger")])
def test_a_line_of_the_clean_up_days_later_is_not_the_incidents_own(day, verdict):
    text = f"# Disks filled\nDate: 2026-03-02\n## Timeline\n- {day} 15:25 We saw `{SHARD}` as nodes drained."
    assert triage(team({"PM-1": text}), f"Search is slow\n{SHARD}").verdict == verdict


def test_the_signature_given_in_a_check_is_the_whole_of_it():
    own = "ERROR duplicate template banner in registry"
    me = team({"PM-1": postmortem("A template was registered twice.", f"{SHARD}\n{own}")})
    api.incident.correct(me, "PM-1", api.incident.Correction(signature=[own], checked=True))
    assert [triage(me, f"Odd\n{line}").verdict for line in (own, SHARD)] == ["seen_before", "new_trigger"]


def test_one_shared_line_confirms_nothing_where_each_has_an_error_that_the_other_lacks():
    shared, login = "ERROR probe gave up fetching the canary bundle", "ERROR vault refused the rotated passphrase"
    me = team({"PM-1": postmortem("A passphrase was rotated.", f"{shared}\n{login}")})
    others = "", login, "ERROR unknown digest for the mistyped tag"
    verdicts = [triage(me, f"Odd\n{shared}\n{line}").verdict for line in others]
    assert verdicts == ["seen_before", "seen_before", "new_trigger"]


def test_a_line_that_ends_otherwise_is_not_offered_and_the_checked_fix_is_only_if():
    start = 'Error from gateway: failed calling admission hook "routes" for the tenant ingress: '
    text = postmortem("It had lapsed.", start + "x509: certificate has expired", ("Renewed it", "worked"))
    me = team({"PM-1": text})
    api.incident.correct(me, "PM-1", api.incident.Correction(checked=True))
    report = triage(me, start + "context deadline exceeded")
    assert (report.verdict, offered(report)) == ("new_trigger", [])
    assert report.details["only_if"][0].startswith("Renewed it: only if")


def test_the_age_of_an_event_is_no_slow_call():
    lines = "Warning Failed 12s kubelet rpc error: code = Unknown", "10:00:01 rpc GetQuote 12s"
    assert [triage(team(), line).details["trigger"] for line in lines] == [None, "slow_call"]


def test_a_label_in_a_list_ends_with_its_own_items():
    past = read("# Disks filled\n- **Resolution**:\n  - Restored the size\n- **Review**:\n  - Update the runbook")
    assert [quote.text for quote in past.told] == ["Restored the size"]


def test_a_repeat_is_recorded_under_its_precedents_service_and_its_cause_can_be_taken_back():
    me = team({"PM-1": postmortem("A segment was deleted.", SHARD)})
    first, second = (triage(me, f"Odd\n{SHARD}{end}") for end in ("", "."))
    past = api.incident.record(me, first.id, Happened(confirm=True)).body
    assert (past.service, past.repeats) == ("orders-api", "PM-1")
    assert postmortems.recorded_that_day(me, second) == first.id
    past = api.incident.record(me, first.id, Happened(cause_unknown=True)).body
    assert (past.cause, past.repeats) == ("", "")


@pytest.mark.parametrize(
    ("day", "time", "outages"),
    [("2026-05-04", "03:10:07", 1), ("2026-05-04", "17:40:00", 2), ("2026-05-05", "03:10:07", 2)],
)
def test_an_outage_that_is_recorded_after_two_triages_counts_once(day, time, outages):
    me = team({"PM-1": postmortem("A segment was deleted.", SHARD)})
    for alert, on in ((f"Odd\n03:10:07 {SHARD}", "2026-05-04"), (f"Still odd\n{time} {SHARD}", day)):
        happened = Happened(confirm=True, steps=[("Restore the segment", "worked")], on=on)
        api.incident.record(me, triage(me, alert).id, happened)
    [step] = [text for text in triage(me, f"Odd\n{SHARD}").details["do"] if "segment:" in text]
    [belief] = [one for one in api.beliefs(me, "incident") if "Restore the segment" in one.text]
    assert ("2 of 2 times" in step, len(belief.support)) == (outages == 2, outages)


def test_an_error_that_was_quoted_with_no_trace_is_named_when_it_comes_with_one():
    me = team({"PM-1": "# Widgets broke\n## Summary\nBrowsers threw `TypeError: isFolded is not a function`."})
    report = triage(me, "Tickets\nUncaught TypeError: isFolded is not a function\n    at Xe (widget.js:1:48211)")
    assert (report.verdict, "also in PM-1" in report.summary) == ("new_trigger", True)
