import io
import json
import zipfile

import pytest

from core import api
from core.engine.exports import as_it_stands
from tests.support.code import REPEAT, SECONDS_BUG, submission, team
from tests.support.commands import precedent

MARK = "This report cites records that were retracted since: ttl."


def exports(case, report):
    word = zipfile.ZipFile(io.BytesIO(api.export_report(report, "docx"))).read("word/document.xml").decode()
    texts = [api.export_report(report, form) for form in ("md", "html")]
    return [word, *texts, api.code.sarif(report), api.code.patch(case, report).decode()]


def test_every_way_out_carries_the_mark_of_a_retracted_record_until_it_is_restored(tmp_path):
    me, case = team(SECONDS_BUG), submission(REPEAT)
    report, here = api.answer(me, case), ("--workspace", me.workspace)
    api.retract(me, "fixes", "ttl", "No bug")
    marked = api.report(me, report.id).report
    assert [MARK in text for text in (*exports(case, marked), *exports(case, report))] == [True] * 10
    assert [ref["key"] for ref in json.loads(api.export_report(marked, "json"))["withdrawn"]] == ["ttl"]
    assert as_it_stands(me, report).withdrawn == marked.withdrawn
    assert MARK in precedent("report", report.id, "--out", tmp_path / "a.md", *here).out
    assert (tmp_path / "a.md").read_text().count("retracted since") > 1  # also beside the evidence
    assert "withdrawn" in precedent("reports", *here).out
    assert all("[retracted]" in precedent(name, "--retracted", *here).out for name in ("records", "search"))
    api.unretract(me, "fixes", "ttl")
    assert not any("retracted" in text for text in exports(case, marked))


@pytest.mark.parametrize("how", ["saved", "unsaved", "compared", "asked"])
def test_a_report_that_a_program_holds_is_exported_as_its_records_now_stand(memory, how):
    me, case = team(SECONDS_BUG | {"title": "Sessions of Zorblatt never expired"}), submission(REPEAT)
    report = {
        "saved": lambda: api.answer(me, case),
        "unsaved": lambda: api.answer(me, case, save=False),
        "compared": lambda: api.compare(me, case).on,
        "asked": lambda: api.ask_memory(me, "Which sessions never expired?"),
    }[how]()
    assert api.Report.model_validate_json(api.export_report(report, "json")) == report
    api.retract(me, "fixes", "ttl", "No bug")
    api.disconnect()
    assert MARK in api.export_report(report, "md") and "Zorblatt" in api.export_report(report, "md")
    api.erase(api.connect(me.workspace), "fixes", "ttl")
    assert "erased since" in api.export_report(report, "md")
    assert "Zorblatt" not in api.export_report(report, "json")
