import html
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from core.evidence.export import export
from core.evidence.findings import Finding, Findings, quoted
from core.evidence.redaction import redact
from core.evidence.report import Basis, MemoryUse, Report

MARKUP = ["![x](http://127.0.0.1/x.png)", "<img src=x>", "<script>", "[a](b)", "**b**", "$a$", "# h", "`", "\\", "&lt;"]


def report_saying(text, basis=Basis.INPUT):
    findings = Findings([Finding("said", text, basis, [quoted(text, text)], "Team")])
    return Report(
        desk="pitch", title=text, verdict="advance", summary=text, memory=MemoryUse(state="off"), sections=["Team"],
        claims=findings.claims, evidence=findings.evidence,
    )  # fmt: skip


@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=5).map(" ".join))
def test_users_text_stays_text_in_every_export(text):
    report = report_saying(text)
    body = export(report, "html", "Memo").partition("<body>")[2]
    assert set(re.findall(r"<(\w+)", body)) == {"h1", "h2", "p", "em", "strong", "ul", "li", "code"}
    assert html.unescape(body).count(text) >= 5
    assert json.loads(export(report, "json", "Memo"))["summary"] == text


def test_a_recorded_claim_must_cite_a_record():
    with pytest.raises(ValidationError, match="cites no record"):
        report_saying("We lost money.", Basis.RECORDED)


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("key ", "gsk_" + "a1" * 20, " here"), ("", "AKIA" + "A1" * 8, ""), ("postgres://app:", "hunter2", "@db/x"),
        ("password: ", "hunter2", ""), ('{"api_key": "', "abc123def456", '"}'), ("Bearer ", "abc123def456ghi", ""),
    ],
)  # fmt: skip
def test_secrets_are_masked(before, secret, after):
    assert redact(before + secret + after) == f"{before}[redacted]{after}"


def test_prose_about_secrets_is_left_alone():
    text = "Our secret: distribution. Token: governance. We make a password manager and a risk-management-platform."
    assert redact(text) == text
