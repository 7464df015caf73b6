import io
import json
import zipfile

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
    assert [MARK in text for text in exports(case, marked)] == [True] * 5
    assert [ref["key"] for ref in json.loads(api.export_report(marked, "json"))["withdrawn"]] == ["ttl"]
    assert as_it_stands(me, report).withdrawn == marked.withdrawn
    assert MARK in precedent("report", report.id, "--out", tmp_path / "a.md", *here).out
    assert (tmp_path / "a.md").read_text().count("retracted since") > 1  # also beside the evidence
    assert "withdrawn" in precedent("reports", *here).out
    assert all("[retracted]" in precedent(name, "--retracted", *here).out for name in ("records", "search"))
    api.unretract(me, "fixes", "ttl")
    assert not any("retracted" in text for text in exports(case, as_it_stands(me, marked)))
