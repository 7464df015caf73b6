import re
from datetime import date

import pytest

from core import api
from core.evidence.clock import as_of
from tests.support.commands import precedent
from tests.support.posts import ask, brand, history, reels_lead, table


def test_an_entry_is_kept_checked_and_matched_to_the_next_export_and_is_no_evidence():
    me = brand(history(lift=reels_lead), ["No posts after 8pm", "No carousels", "No emojis"])
    before = ask(me).details["expected"]
    with as_of(date(2026, 8, 30)):
        plan = {"day": "2026-09-02", "time": "21:00", "platform": "ig", "format": "carousel", "caption": "Rye ☕"}
        line = api.post.save_entry(me, plan)
        assert len(line.faults) == 3 and api.post.save_entry(me, plan).key == line.key
        line = api.post.save_entry(me, {"time": "09:00", "format": "reel", "caption": "Dark rye is back"}, line.key)
    assert (line.faults, line.state, ask(me).details["expected"]) == ([], "idea", before)
    assert line.entry.expected.low < 3000 < line.entry.expected.high
    row = {"published_at": "2026-09-03 10:00", "platform": "instagram", "text": "Dark rye is back!", "reach": 77}
    api.import_file(
        me, "posts", table([row, row | {"text": "Closed for painting", "published_at": "2026-09-02 09:00"}])
    )
    [after] = api.post.calendar(me)
    assert (after.state, after.result, after.entry.expected) == ("posted", 77, line.entry.expected)


def test_the_commands_keep_a_week_and_a_campaign():
    for _ in range(2):
        assert precedent("posts", "week", "--start", "2026-09-07", "--keep").status == 0
    sale = ["--type", "campaign", "--title", "Sale", "--day", "2026-08-20", "--until", "2026-09-02", "--json"]
    key = precedent("posts", "plan", *sale).json["key"]
    assert len(precedent("posts", "calendar", "--from", "2026-09-01", "--json").json) == 4
    assert precedent("posts", "plan", key, "--until", "2026-08-01").status == 2
    assert precedent("posts", "plan", key, "--remove").status == 0
    assert len(precedent("posts", "calendar", "--json").json) == 3


def test_the_clients_report_adds_up_loads_nothing_and_keeps_text_as_text(tmp_path):
    rows = history(noise=0, lift=lambda row: 2 if row["place"] >= 8 else 1, engagements=100, note="Only for us")
    brand([row | {"text": "<script>x</script>"} for row in rows])
    out = tmp_path / "april.html"
    assert precedent("posts", "report", "--from", "2026-04-01", "--out", out, "--workspace", "brand").status == 0
    page = out.read_text("utf-8")
    assert "<td>Reach</td><td>16,000</td><td>8,000</td><td>+100%</td>" in page
    assert "<td>5.00%</td><td>10.00%</td><td>-5.00 points</td>" in page
    assert page.count("<svg") == 2 and not re.search("<script|src=|href=|Only for us", page)


def test_an_empty_entry_is_not_put_on_the_calendar():
    me = brand()
    with pytest.raises(api.BadInput, match="The entry is empty"):
        api.post.save_entry(me, {"day": "2026-09-02", "platform": "instagram", "title": " "})
    assert api.post.calendar(me) == []
