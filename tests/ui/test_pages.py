"""What every desk's page has in common, drawn without a browser."""

import sys

import pytest
from streamlit.testing.v1 import AppTest

from core import api
from core.engine.demo import prepared_case
from core.engine.records import create_workspace
from core.engine.registry import DESKS
from core.ui import visitors
from tests.support.code import REPEAT, SECONDS_BUG

SCRIPT = """
import runpy
from core.ui import frame, shell
frame.enter()
with frame.around_page():
    runpy.run_path(str(shell.page({page!r})))
"""
ONLY_READING = {"Earlier", "Later", "The queue", "Refresh", "Show the nearest deals that did not match"}


@pytest.fixture(autouse=True)
def alone(monkeypatch):
    """A page run alone has no navigation to link to, and AppTest would leave its script as the main module."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)


def opened(page, **query):
    app = AppTest.from_string(SCRIPT.format(page=page), default_timeout=120)
    app.query_params.update(query)
    return app.run()


def text_of(app):
    assert not app.exception
    return " ".join(element.proto.body for element in app.main.get("html"))


def each_tab(app, desk):
    for label in [tab.label for tab in app.tabs]:
        app.session_state[f"{desk}_tab"] = label
        yield label, app.run()


def test_the_tour_reopens_at_the_stop_in_its_address():
    api.load_demo(api.connect("demo"), ["post"])
    for asked, stop in (("post", "post"), ("nowhere", "pitch")):
        app = opened("tour", workspace="demo", stop=asked)
        assert app.session_state["tour_stop"] == stop and app.query_params["stop"] in (stop, [stop])


def test_earlier_reports_come_a_page_at_a_time_until_all_are_listed(monkeypatch):
    monkeypatch.setattr("core.ui.report._EARLIER", 2)
    me = api.connect()
    saved = [api.answer(me, api.post.brief(f"Loaf {number}", "instagram")).id for number in range(5)]
    app = opened("post", tab="Earlier reports")
    for listed in (2, 4, 5):
        assert [id in text_of(app) for id in reversed(saved)] == [True] * listed + [False] * (5 - listed)
        more = [button for button in app.main.button if button.label == "Show earlier reports"]
        assert bool(more) == (listed < 5)
        if more:
            app.session_state["post_tab"] = "Earlier reports"
            more[0].click().run()


def test_a_common_pattern_is_answered_on_its_report_and_not_asked_again():
    me = api.connect()
    api.code.teach(me, *(SECONDS_BUG[part] for part in ("title", "before", "after")))
    code = "".join(REPEAT.replace("waited", f"waited{n}") for n in range(6)).encode()
    report = api.answer(me, api.code.read([api.Upload(f"jobs{n}.py", code) for n in range(5)]))
    app = opened("code", report=report.id)
    next(button for button in app.main.button if button.label == "It is a habit").click().run()
    assert not app.exception and "It is a habit" not in [button.label for button in app.main.button]
    assert [bug.state for bug in api.code.taught(me)] == ["held_back"]


@pytest.mark.parametrize("desk", [desk.name for desk in DESKS])
def test_an_empty_desk_says_so_on_each_tab_and_names_a_report_that_it_lacks(desk):
    create_workspace(api.connect())
    app = opened(desk)
    assert app.tabs[-1].label == "Earlier reports"
    assert "This desk has no history yet" in app.main.markdown[0].value
    assert "Compare" in [button.label for button in app.main.button]
    assert [toggle.label for toggle in app.main.toggle] == ["Memory"]
    for label, drawn in each_tab(app, desk):
        assert "p-error" not in text_of(drawn), label
    assert "has no report r-none" in text_of(opened(desk, report="r-none"))


@pytest.mark.parametrize("desk", [desk.name for desk in DESKS])
def test_a_viewer_reads_a_report_and_each_tab_and_is_offered_nothing_else(desk, monkeypatch):
    me = api.connect("demo")
    api.load_demo(me, [desk])
    case = prepared_case(me, desk)
    report = api.ap.check(me, [case])[0] if desk == "ap" else api.answer(me, case)
    api.grant(me, "partner@example.com", "viewer", [desk])
    monkeypatch.setenv("PRECEDENT_BEHIND_PROXY", "true")
    monkeypatch.setenv("PRECEDENT_PROXY_USER_HEADER", "X-User")
    monkeypatch.setattr(visitors, "person", lambda _: "partner@example.com")

    app = opened(desk, workspace="demo", report=report.id)
    assert f'<div class="p-title">{report.verdict_words}</div>' in text_of(app)
    for label, drawn in each_tab(app, desk):
        assert "p-error" not in text_of(drawn), label
        assert {button.label for button in drawn.main.button if not button.disabled} <= ONLY_READING, label


def test_a_page_leaves_out_the_mend_that_takes_a_command():
    me = api.connect()
    create_workspace(me)
    with pytest.raises(api.BadInput, match="precedent records --kind"):
        api.inspect(me, "investments", "gone")
    said = text_of(opened("memory", kind="investments", key="gone"))
    assert "has no record gone" in said and "precedent records" not in said
