from playwright.sync_api import expect

from core import api
from core.engine.records import create_workspace
from tests.support.pages import choose, fill, settle


def test_a_name_and_the_last_workspace_belong_to_one_browser(dashboard):
    usual, name = api.connect().actor, 'Zoë "O\'Neil"; </script>'
    for workspace in ("default", "Fund II"):
        create_workspace(api.connect(workspace))
    page = dashboard("settings")
    fill(page, "Your name", name)
    choose(page, "Workspace", "Fund II")
    settle(page)
    page.goto("/settings")
    expect(page.get_by_role("textbox", name="Your name")).to_have_value(name)
    expect(page).to_have_url(f"{dashboard.address}/settings?workspace=Fund+II")

    other = dashboard.visit("settings")
    expect(other.get_by_role("textbox", name="Your name")).to_have_value(usual)
    expect(other).to_have_url(f"{dashboard.address}/settings?workspace=default")
    assert api.connect().actor == usual
