from pathlib import Path

from core import api
from tests.support.code import REPEAT, SECONDS_BUG, team
from tests.support.pages import (
    choose,
    fill,
    press,
    sees,
    tab,
)


def test_a_developers_audit(dashboard):
    me = team(SECONDS_BUG)
    page = dashboard("code?workspace=team")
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
    choose(page, "Finding", "Repeat of a fixed bug")
    press(page, "This fix shipped")
    sees(page, "Recorded as shipped-")
    assert len(api.records(me, "fixes")) == 2

    press(page, "Audit")
    sees(page, "1 dismissed earlier")
    tab(page, "Fixed bugs")
    sees(page, "Shipped after an audit")
