from pathlib import Path

from playwright.sync_api import expect

from core import api
from tests.support.code import REPEAT, SECONDS_BUG, team
from tests.support.heal import Project
from tests.support.pages import (
    choose,
    fill,
    press,
    sees,
    settle,
    tab,
)


def test_a_developers_audit_and_the_supervisors_tab(dashboard, tmp_path):
    me = team(SECONDS_BUG)
    project = Project(tmp_path / "project")
    project.remember()
    page = dashboard("code?workspace=team")
    a_values_way_is_marked_on_the_code(page)
    an_audit_is_mended_dismissed_and_shipped(page, me)
    choose(page, "Workspace", "default")
    the_supervisors_tab_shows_what_was_healed_and_what_needs_a_person(page, project)


def a_values_way_is_marked_on_the_code(page):
    helper = "from flask import request\ndef read(path):\n    return open(path).read()\n" + "\n" * 7
    fill(
        page, "Or paste code, or a diff", helper + 'def show():\n    name = request.args["f"]\n    return read(name)\n'
    )
    press(page, "Audit")
    sees(page, "2. Sink, in pasted.py")
    settle(page)
    expect(page.locator(".p-source", has_text="2. Sink").locator("mark")).to_have_text("return open(path).read()")


def an_audit_is_mended_dismissed_and_shipped(page, me):
    fill(page, "Or paste code, or a diff", REPEAT + 'API_KEY = "k9Zq-77Lp-4471"\n')
    press(page, "Audit")
    sees(page, "the same bug that we fixed on 4 March 2026: Old sessions never expired")
    with page.expect_download() as download:
        press(page, "Corrected code")
    mended = Path(download.value.path()).read_text("utf-8")
    assert ".total_seconds() // 60" in mended
    assert 'os.environ["API_KEY"]' in mended

    fill(page, "Reason", "A key for the sandbox")
    press(page, "Dismiss")
    sees(page, "It applies from the next audit")
    page.reload()
    sees(page, "Dismissed since this audit: pasted.py:3")
    press(page, "Undo the dismissal")
    sees(page, "counts again from the next audit")
    fill(page, "Reason", "A key for the sandbox")
    press(page, "Dismiss")
    sees(page, "Dismissed since this audit")
    choose(page, "Finding", "Repeat of a fixed bug")
    fill(page, "Lesson", "Count the days too")
    press(page, "This fix shipped")
    sees(page, "Recorded as shipped-")
    page.reload()
    choose(page, "Finding", "Repeat of a fixed bug")
    settle(page)
    expect(page.get_by_label("Lesson", exact=True)).to_have_value("Count the days too")
    assert len(api.records(me, "fixes")) == 2

    fill(page, "Or paste code, or a diff", REPEAT + 'API_KEY = "k9Zq-77Lp-4471"\n')
    press(page, "Audit")
    sees(page, "1 dismissed earlier")
    tab(page, "Fixed bugs")
    sees(page, "Shipped after an audit")


def the_supervisors_tab_shows_what_was_healed_and_what_needs_a_person(page, project):
    project.write(report="raise KeyError('![x](http://a.invalid/x.png)')\n")
    project.supervise(command=("report.py",))
    project.supervise()
    tab(page, "Supervisor")
    sees(page, "report needs a person")
    sees(page, "Patch to stats.py: held")
    sees(page, "if not readings")
    press(page, "Mark as seen")
    settle(page)
    expect(page.get_by_text("report needs a person")).to_have_count(0)
