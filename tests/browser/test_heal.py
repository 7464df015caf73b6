from playwright.sync_api import expect

from tests.support.heal import Project
from tests.support.pages import (
    press,
    sees,
    tab,
)


def test_the_supervisors_tab_shows_what_was_healed_and_what_needs_a_person(dashboard, tmp_path):
    project = Project(tmp_path / "project")
    project.remember()
    project.write(report="raise KeyError('![x](http://127.0.0.1:9/x.png)')\n")
    project.supervise(command=("report.py",))
    project.supervise()
    page = dashboard("code")
    tab(page, "Supervisor")
    sees(page, "report needs a person")
    sees(page, "Patch to stats.py: held")
    sees(page, "if not readings")
    press(page, "Mark as seen")
    expect(page.get_by_text("report needs a person")).to_have_count(0)
