import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from tests.support.commands import precedent
from tests.support.incidents import postmortem, read, team, triage
from tests.support.servers import completion

FORMS = {
    "front.md": """
        ---
        date: 2026-03-04
        service: cart-api
        responders: [Ana Sousa]
        ---
        # Cart returns 503
        ## Root cause
        The session cache was full.
        ## Timeline
        | Time | Event | Result |
        | --- | --- | --- |
        | 09:00 | Deployed v2.1 |
        | 09:05 | Alert fires |
        | 09:10 | Restarted the pods | no effect |
        | 09:14 | Errors continue |
        | 09:20 | Scaled the workers to 12 | worse |
        | 09:30 | Raised the cache limit | resolved |
        ## Action items
        - Add an alert, which would have helped
    """,
    "labels.md": """
        # Cart returns 503
        **Date**: March 4th, 2026 | **Service**: cart-api | **On-call**: Ana Sousa
        - **Root cause:** The session cache was full.
        - **What didn't work:** restarting the pods
        - **Made it worse:** scaling the workers
        - **Fix:** raising the cache limit
    """,
    "tags.txt": """
        Incident: Cart returns 503
        When: 2026-03-04 09:00 UTC
        Affected service: cart-api
        Responders: Ana Sousa (lead)

        ROOT CAUSE
        The session cache was full.

        Actions:
          - [no effect] restart the pods
          - Scale the workers -> made it worse
          - Raise the cache limit (worked)
    """,
    "fields.json": json.dumps(
        {
            "title": "Cart returns 503",
            "occurredAt": "2026-03-04T09:00:00Z",
            "services": ["cart-api"],
            "rootCause": "The session cache was full.",
            "people": [{"name": "Ana Sousa", "role": "lead"}],
            "steps": [
                {"action": "Restart the pods", "worked": False},
                {"action": "Scale the workers", "result": "made_worse"},
                {"action": "Raise the cache limit", "outcome": "resolved"},
            ],
        }
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_one_incident_reads_the_same_in_every_form(name):
    past = read(FORMS[name], name)
    assert (past.date, past.service, past.people) == (date(2026, 3, 4), "cart-api", ("Ana Sousa",))
    assert past.symptom_kinds == ("http_503",)
    assert "session cache was full" in past.cause
    assert {action.text[:4].lower(): action.result for action in past.actions} == {
        "rest": "no_effect", "scal": "worse", "rais": "worked",
    }  # fmt: skip
    assert {"date", "service", "symptoms", "cause", "people"} <= past.quotes.keys()
    assert all(action.quote and action.where and action.status == "sure" for action in past.actions)


@given(
    st.sampled_from(["Timeline", "Resolution", "Fix", "What worked", "Mitigation", "Actions", "Summary"]),
    st.sampled_from(["Rebooted the host", "We restarted it", "Flushing the cache"]),
    st.sampled_from(
        [", but it stayed down", ". That fixed it.", "; errors stopped", ", which we hoped worked", " did not help"]
    ),
)
def test_no_result_is_read_from_prose(heading, step, sequel):
    past = read(f"# Down\n## {heading}\n- {step}{sequel}\n- Service recovered.")
    assert not any(action.counts for action in past.actions)
    assert past.told[0].text == step + sequel


@pytest.mark.parametrize("cell", ["worked, but the database fell over", "partly", "done"])
def test_a_cell_that_says_more_or_less_than_a_result_is_to_check(cell):
    [action] = read(postmortem("A leak.", "", ("Raised the limit", cell))).actions
    assert (action.status, action.result) == ("to_check", "unknown")


def test_an_unchecked_postmortem_is_quoted_until_a_person_marks_its_steps():
    line = "broker: the quorum reports a lost partition leader"
    told = "We restarted it and thought it was fixed. Then it hung again."
    me = team({"pm": f"# Outage\nService: bus\n```\n{line}\n```\n## Resolution\n- {told}\n- Rebuilt the quorum."})
    report = triage(me, f"ALERT: bus is failing\n{line}")
    assert (report.verdict, report.details["steps"]) == ("seen_before", [])
    assert report.details["told"] == [f"“{told}” (pm)", "“Rebuilt the quorum.” (pm)"]
    first, second = api.readings(me, report.id)
    [again] = api.confirm(me, [second.id], "Rebuild the quorum", field="worked")
    assert again.details["do"][0].startswith("Rebuild the quorum: worked")
    assert [one.id for one in api.readings(me)] == [first.id]
    api.incident.correct(
        me, "pm", api.incident.Correction(marks=[("Restart it", "no_effect"), ("", "unknown")], checked=True)
    )
    assert (api.readings(me), api.report(me, report.id).report.details["told"]) == ([], [])

    team({"pm": "# Outage\n## Resolution\n- Rebuilt the quorum.\n- Patched the broker."})
    steps = {action.text: action.counts for action in api.incident.postmortem(me, "pm").body.actions}
    assert steps == {"Rebuild the quorum": True, "Restart it": True, "Patched the broker": False}
    api.erase(me, "postmortems", "pm")
    assert not any(word in api.report(me, report.id).report.model_dump_json() for word in ("Rebuil", "Restart"))


@pytest.mark.parametrize(
    "front", ['+++\ntitle = "Docs outage"\ndate = 2026-03-09\n+++', "---\ntitle: Docs outage\ndate: 2026-03-09\n---"]
)
def test_the_day_of_publication_is_not_the_incidents(front):
    past = read(f"{front}\nOn March 4th the site was down for an hour.", "index.qmd")
    assert (past.title, past.date, past.to_check) == ("Docs outage", date(2026, 3, 4), ("date",))


@pytest.mark.parametrize(
    ("text", "day", "sure"),
    [
        ("On March 9 it broke.\n## Timeline\n- 2026-03-09 10:00 Paged.", date(2026, 3, 9), True),
        ("It broke.", date(2026, 3, 9), False),
        ("On March 9 we tested it.\n## Timeline\n## March 10\n10:00 Paged.", date(2026, 3, 9), False),
        ("## Timeline\n- 2025-10-02 10:00 Paged.\n- 2026-02-20 Fix released.", date(2025, 10, 2), False),
    ],
)
def test_the_day_in_a_files_name_is_sure_only_where_the_text_bears_it_out(text, day, sure):
    past = read(f"# Docs outage\n{text}", "2026-03-09-docs.md")
    assert (past.date, "date" not in past.to_check) == (day, sure)


@pytest.mark.parametrize(
    "prompt", ["*Say in a line or two what\nlay behind it*", "_Say what lay behind it._", "[Say what lay behind it]",
               "<!--\nSay what lay behind it\n-->"]
)  # fmt: skip
def test_a_templates_prompt_is_no_cause(prompt):
    assert read(f"# Down\n## Root cause\n\n{prompt}\n\n## Lessons\nNone.").cause == ""
    past = read(f"# Down\n## Root cause\n\n{prompt}\n\nThe [disk] filled.\n\n[disk]: https://example.com/d")
    assert (past.cause, past.to_check) == ("The disk filled.", ())


@pytest.mark.parametrize("section", ["Say what lay behind it.\n\nThe disk filled.", "What lay behind it?"])
def test_a_cause_that_is_not_one_plain_paragraph_is_to_check(section):
    assert read(f"# Down\n## Root cause\n{section}").to_check == ("cause",)


def test_a_word_with_a_hyphen_is_no_service():
    assert [read(f"# Blank pages for {name}").service for name in ("logged-in users", "cart-cache")] == [
        "",
        "cart-cache",
    ]


def test_an_indented_block_and_a_quoted_error_code_are_logs():
    past = read("# Checkout 502s\n## Detection\nnginx logged:\n\n    SSL_do_handshake() failed\n")
    assert (past.symptoms, past.logs) == (("Checkout 502s",), ("    SSL_do_handshake() failed",))
    assert read("# Down\nThe logs had `getaddrinfo EAI_AGAIN catalog`.").logs == ("getaddrinfo EAI_AGAIN catalog",)


def test_what_is_not_there_stays_empty():
    past = read("# Odd Tuesday\n\nRoot cause: unknown\n\n## Action items\n- Restart the pods nightly")
    assert past.missing == ["date", "service", "symptoms", "signature", "cause", "fix", "people"]


def test_what_a_cause_rules_out_is_no_signature():
    past = read("# Slow\nCause: We suspected pgbouncer. It was not redis, but `fx_rates` had no index.")
    assert past.cause_words == ("fx", "index")


def test_a_date_that_reads_both_ways_is_asked_about():
    with pytest.raises(api.Ambiguous, match="--date-order"):
        read("# Down\nDate: 03/04/2026")
    assert read("# Down\nDate: 03/04/2026", date_order="mdy").date == date(2026, 3, 4)
    assert read("---\ndate: 2026-03-04\n---\n# Down\nIt began on 03/04/2026.").to_check == ("date",)


_BITS = [
    "\n",
    "\n",
    "# ",
    "## Timeline\n",
    "Cause: ",
    "- ",
    "| a ",
    "|---|\n",
    "---\n",
    "```\n",
    "Date: ",
    "2026-02-31",
    "Fix: ",
]
_BITS += [
    "restarted it",
    " but ",
    "worse",
    ": ",
    "10:00 ",
    "Signature: ",
    "`",
    "because ",
    "[worked] ",
    "Result: ",
    "a: &x [*x]",
]


@given(st.lists(st.sampled_from(_BITS) | st.text(max_size=6), max_size=20).map("".join))
def test_any_text_is_read_or_refused(text):
    try:
        assert read(text).account()
    except api.BadInput as error:
        assert "pm.md" in str(error)


def test_a_correction_changes_the_next_triage_and_outlives_a_repeated_import():
    me, alert = (
        team({"cart": FORMS["labels.md"]}),
        "cart-api returns 503\n09:00:00 WARN varnish: storage is at capacity",
    )
    assert triage(me, alert).verdict == "new_trigger"
    assert (
        precedent("incidents", "correct", "cart", "--signature", "varnish", "--worse", "", "--workspace", "ops").status
        == 0
    )
    team({"cart": FORMS["labels.md"]})
    report = triage(me, alert)
    assert report.verdict == "seen_before"
    assert [text.partition(":")[0] for text in report.details["avoid"]] == ["Restarting the pods"]


def test_what_the_model_reads_is_to_check_and_must_be_quoted(model):
    model.script = [completion({
        "date": "", "date_quote": "", "service": "Billing", "trigger": "", "signature": [], "people": ["Invented Name"],
        "cause": "a squirrel chewed the uplink", "cause_is_final": True, "steps": [
            {"instruction": "Splice the fibre", "result": "worked", "quote": "Jo spliced the fibre and all was well"},
            {"instruction": "Reboot the router", "result": "worse", "quote": "rebooted the router"},
        ],
    })]  # fmt: skip
    text = b"# Billing is down\n\nOvernight a squirrel chewed the uplink. Jo spliced the fibre and all was well."
    me = api.connect()
    notes = api.import_file(me, "postmortems", api.Upload("b.md", text)).notes
    past = api.incident.postmortem(me, "b").body
    assert (past.cause, past.people) == ("a squirrel chewed the uplink.", ())
    assert [(action.text, action.result) for action in past.actions] == [("Splice the fibre", "worked")]
    assert [one.field for one in api.readings(me)] == ["service", "cause", "worked"]
    assert "dropped: 2" in notes[-1]
    assert api.import_file(me, "postmortems", api.Upload("b.md", text)).unchanged == len(model.requests) == 1


def test_all_real_postmortems_import_and_a_bare_503_is_not_seen_before(public_data):
    me = api.connect()
    files = [file for file in (public_data / "postmortems").rglob("*") if file.is_file() and file.name != "LICENSE"]
    assert sum(api.import_file(me, "postmortems", api.Upload.of(file)).added for file in files) == 65
    for alert in ("All services returning 503 in Kubernetes", "ALB: 503 for all services in the Hellman cluster"):
        report = triage(me, alert)
        assert report.verdict == "new_trigger"
        assert {key[:10] for key in report.memory.precedents} & {"PM2021-005", "PM2021-006", "PM2021-007"}
    report = triage(me, "All services return 503\n08:21:00 WARN VPC CNI replaced, target groups detached from the ALB")
    assert report.memory.precedents[0][:10] in ("PM2021-005", "PM2021-006")


@pytest.mark.parametrize(("other", "status"), [("✅ Issued refunds", "to_check"), ("❌ Restarted the pods", "sure")])
def test_a_tick_states_a_result_only_beside_a_cross(other, status):
    assert read(f"# Outage\n## Actions\n- ✅ Reverted the change\n- {other}").actions[0].status == status
