"""Each payload has the fields that its vendor's documentation gives."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from core import api
from core.desks.incident.service import inbox
from core.desks.incident.service.inbox import waiting
from core.desks.incident.service.tokens import admit
from core.errors import Forbidden, WebhookOff
from tests.support.incidents import team


def prometheus(*states, **extra):
    alerts = [
        {
            "status": state,
            "labels": {"alertname": "KafkaConsumerLag", "service": "billing", "partition": str(number)},
            "annotations": {"summary": f"Partition {number} is behind"},
            "startsAt": "2026-05-01T10:00:00.123456789Z",
            "endsAt": "2026-05-01T11:00:00Z" if state == "resolved" else "0001-01-01T00:00:00Z",
            "generatorURL": "/graph?g0.expr=lag",
            "fingerprint": f"f{number}",
        }
        for number, state in enumerate(states)
    ]
    return {"version": "4", "status": min(states), "alerts": alerts, "commonLabels": {}, "externalURL": ""} | extra


def pagerduty(kind, at="2026-05-01T10:00:00Z"):
    data = {
        "id": "Q1",
        "type": "incident",
        "status": kind,
        "title": "Orders return 503",
        "service": {"summary": "orders"},
    }
    return {
        "event": {
            "id": at,
            "event_type": f"incident.{kind}",
            "resource_type": "incident",
            "occurred_at": at,
            "data": data,
        }
    }


FRAMES = [
    {"filename": "shop/views.py", "function": "post", "lineno": 9, "in_app": True},
    {"filename": "shop/tax.py", "function": "rate", "lineno": 31, "in_app": True},
    {"filename": "decimal.py", "function": "quantize", "lineno": 5, "in_app": False},
]
EVENT = {
    "event_id": "e1", "issue_id": "77", "title": "KeyError: 'NO'", "datetime": "2026-05-01T10:00:00Z",
    "tags": [["level", "error"]], "url": "https://sentry.example/api/0/projects/acme/shop/events/e1/",
    "exception": {"values": [{"type": "KeyError", "value": "'NO'", "stacktrace": {"frames": FRAMES}}]},
}  # fmt: skip
SENTRY = {"action": "triggered", "installation": {}, "data": {"event": EVENT, "triggered_rule": "New errors"}}
METRIC = {"id": "4", "projects": ["shop"], "alert_rule": {"name": "Errors"}, "date_started": "2026-05-01T10:00:00Z"}
SENTRY_METRIC = {"action": "critical", "data": {"metric_alert": METRIC, "description_title": "Error rate too high"}}


def triaged(payload, *logs):
    upload = api.Upload("alert.json", json.dumps(payload).encode())
    return api.answer(api.connect(), api.incident.read(upload, logs), memory=False)


@pytest.mark.parametrize(
    ("payload", "service", "symptom"),
    [
        (prometheus("firing"), "billing", "consumer lag"),
        (prometheus("firing", orgId=1, title="[FIRING:1]", state="alerting"), "billing", "consumer lag"),
        (pagerduty("triggered"), "orders", "HTTP 503"),
        (SENTRY_METRIC, "shop", "high error rate"),
    ],
)
def test_a_payload_with_no_logs_asks_for_them(payload, service, symptom):
    report = triaged(payload)
    assert (report.details["service"], report.details["symptom"]) == (service, symptom)
    assert "logs_needed" in [claim.code for claim in report.claims]
    assert not triaged(payload, "10:00:00 WARN tax lookup took 4s").details["needs_logs"]


def test_sentrys_frames_come_oldest_first():
    report = triaged(SENTRY)
    assert report.details["diagnosis"].startswith("KeyError in tax.rate")
    assert (report.details["service"], report.details["needs_logs"]) == ("shop", False)


def test_those_of_a_group_that_still_fire_speak_for_it():
    report = triaged(prometheus("resolved", "firing"))
    assert (report.title, report.details["resolved"]) == ("KafkaConsumerLag: Partition 1 is behind", False)
    assert triaged(prometheus("resolved", "resolved")).details["resolved"]


def test_logs_pasted_below_a_payload_are_read():
    case = api.incident.read(f"{json.dumps(prometheus('firing'), indent=1)}\n10:00:00 WARN tax lookup took 4s")
    assert (case.alert.vendor, case.alert.lines[-1].text) == ("Alertmanager", "10:00:00 WARN tax lookup took 4s")


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b'{"alerts": [', "not valid JSON"),
        (b'{"alerts": []}', "holds no alert"),
        (b"{}", "empty"),
        (b" ", "empty"),
        (b"\x89PNG", "image"),
    ],
)
def test_what_is_no_alert_is_refused_with_the_reason(data, why):
    with pytest.raises(api.BadInput, match=why):
        api.incident.read(api.Upload("alert.json", data))


def send(me, *payloads):
    for payload in payloads:
        api.incident.receive(me, json.dumps(payload).encode())
    return [entry.body.alert.title for entry in api.incident.inbox(me)]


def test_each_alert_arrives_once_however_often_it_is_sent():
    me = team()
    assert (
        len(send(me, prometheus("firing"), prometheus("firing"), prometheus("firing", "firing"), SENTRY, SENTRY)) == 3
    )
    assert [(one.text, one.tab) for one in waiting(me)] == [("Alerts in the inbox: 3", "Inbox")]
    for entry in api.incident.inbox(me):
        api.incident.dismiss(me, entry.key)
    assert send(me, prometheus("firing", "firing"), SENTRY) == []


def test_a_resolved_alert_leaves_the_inbox_and_a_late_repeat_does_not_bring_it_back():
    me = team()
    assert send(me, prometheus("firing"), prometheus("resolved"), prometheus("firing")) == []
    assert send(me, pagerduty("triggered"), pagerduty("resolved", "2026-05-01T11:00:00Z"), pagerduty("triggered")) == []
    assert send(me, pagerduty("reopened", "2026-05-01T12:00:00Z")) == ["Orders return 503"]


def test_half_a_character_or_a_secret_in_any_part_of_a_payload_is_not_stored():
    payload = json.dumps(SENTRY).replace("rate", "rate\\ud83d token=abcdef123456").replace("'NO'", "\\udc00").encode()
    me = team()
    api.incident.receive(me, payload)
    [entry] = api.incident.inbox(me)
    for case in (api.incident.case_of(me, entry.key), api.incident.read(api.Upload("alert.json", payload))):
        assert case.alert.title == "KeyError: \ufffd"
        assert "abcdef123456" not in case.model_dump_json()
        assert api.answer(me, case).saved


def test_an_alert_with_no_id_or_time_is_news_again_after_a_day(monkeypatch):
    me, payload = team(), {"message": "Disk full on db-7"}
    send(me, payload)
    api.incident.dismiss(me, api.incident.inbox(me)[0].key)
    assert send(me, payload) == []
    monkeypatch.setattr(inbox, "now", lambda: datetime.now(UTC) + timedelta(hours=25))
    assert send(me, payload) == ["Disk full on db-7"]


def test_the_webhook_is_off_until_a_manager_makes_a_token(home):
    me = team()
    with pytest.raises(WebhookOff):
        admit(me, "")
    with pytest.raises(Forbidden):
        api.incident.make_token(replace(me, roles={"incident": "analyst"}))
    old, token = api.incident.make_token(me), api.incident.make_token(me)
    admit(me, token)
    for caller, given in ((me, old), (me, ""), (api.connect("other"), token)):
        with pytest.raises(Forbidden):
            admit(caller, given)
    assert not any(token.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())
    api.incident.revoke_token(me)
    with pytest.raises(WebhookOff):
        admit(me, token)


def test_alerts_that_alertmanager_left_out_of_a_group_are_told_of():
    case = api.incident.read(json.dumps(prometheus("firing", truncatedAlerts=40)))
    assert any("left out 40 more" in claim.text for claim in api.answer(team(), case, memory=False).claims)


def sent(me, *payloads):
    for payload in payloads:
        api.incident.receive(me, json.dumps(payload).encode())
    return [entry.body.alert.title for entry in api.incident.inbox(me)]


def test_datadogs_recovery_closes_its_alert():
    me = api.connect()
    fired = {
        "id": "1",
        "title": "[P1] [Triggered on {host:a}] Disk is low",
        "body": "95% used",
        "date": "1790000000000",
    }
    other = fired | {"title": "[Triggered on {host:b}] Disk is low"}
    assert sent(me, fired, other) == ["Disk is low"] * 2
    recovered = {"id": "2", "title": "[P1] [Recovered on {host:a}] Disk is low", "date": "1790000060000"}
    assert sent(me, recovered, fired) == ["Disk is low"]


def test_news_about_a_pagerduty_incident_is_no_alert():
    about = {"incident": {"id": "Q1", "summary": "Disk", "type": "incident_reference"}}
    kinds = ("incident.annotated", "incident.role.assigned", "incident.custom_field_values.updated")
    assert sent(api.connect(), *({"event": {"id": "e", "event_type": kind, "data": about}} for kind in kinds)) == []


def test_sentrys_status_counts_and_a_dismissed_warning_returns_when_it_turns_critical():
    me = api.connect()
    assert sent(me, {"action": "assigned", "data": {"issue": {"id": "7", "title": "Old", "status": "resolved"}}}) == []
    warning = {"action": "warning", "data": {"description_title": "Errors", "metric_alert": {"id": "9"}}}
    sent(me, warning)
    api.incident.dismiss(me, api.incident.inbox(me)[0].key)
    assert [sent(me, warning), sent(me, warning | {"action": "critical"})] == [[], ["Errors"]]


def test_a_group_of_over_a_thousand_alerts_arrives_whole():
    link = "https://metrics.example/graph?" + "q" * 1100  # as long as a real query, which takes the group past 1 MB
    group = {"alerts": [{"labels": {"alertname": "Down", "host": f"h{n}"}, "generatorURL": link} for n in range(1001)]}
    assert api.incident.receive(api.connect(), json.dumps(group).encode()).added == 1001


def test_a_dismissed_alert_can_be_put_back():
    me = api.connect()
    api.incident.receive(me, json.dumps({"alerts": [{"labels": {"alertname": "Down"}}]}).encode())
    [entry] = api.incident.inbox(me)
    api.incident.dismiss(me, entry.key)
    assert api.incident.inbox(me) == []
    api.incident.dismiss(me, entry.key, undo=True)
    assert [one.key for one in api.incident.inbox(me)] == [entry.key]
