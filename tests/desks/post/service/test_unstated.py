"""What an export does not say: when it was made, and which posts were promoted."""

from core import api
from tests.support.posts import ask, brand, claims, history, table


def provisional(me):
    return [line.key for line in api.post.posts(me) if line.provisional]


def test_the_newest_post_of_an_old_export_is_not_taken_for_a_flop():
    rows = history(12, format="photo")
    assert provisional(brand(rows, name="settled")) == []
    me = brand([*rows[:-1], rows[-1] | {"reach": 40}])
    assert provisional(me) == [rows[-1]["id"]]
    api.import_file(me, "posts", table(rows))
    assert provisional(me) == []


def test_an_older_undated_export_lowers_no_figure_and_a_correction_does():
    row = {"id": "p", "published_at": "2026-03-01", "platform": "x", "views": 900, "likes": 30}
    me = brand([row])
    for change, wanted in (({"views": 200, "likes": 8}, (900, 30)), ({"views": 800}, (800, 30))):
        api.import_file(me, "posts", table([row | change]))
        [line] = api.post.posts(me)
        assert (line.post.views, line.post.likes) == wanted


def test_posts_that_look_promoted_earn_their_format_nothing_until_someone_says():
    def boosted(row):
        row["likes"] = 50
        return 8 if row["format"] == "reel" and row["place"] > 22 else 1

    me = brand(history(45, boosted, noise=0.1, paid=""))
    unsure = [line.key for line in api.post.posts(me) if line.maybe_paid]
    report = ask(me)
    assert len(unsure) == 7 and claims(report, "maybe_paid")
    assert report.details["format"] is None and report.details["expected"]["high"] < 1500
    assert "perhaps promoted" in ask(me, "Top posts").summary
    for key in unsure:
        api.post.update(me, key, api.post.Measured(paid=False))
    report = ask(me)
    assert not claims(report, "maybe_paid") and report.details["format"] == "reel"


def test_a_post_that_spread_by_itself_is_not_asked_about():
    rows = [
        row | {"likes": row["reach"] // 20} for row in history(20, lambda row: 9 if row["place"] == 7 else 1, paid="")
    ]
    assert not any(line.maybe_paid for line in api.post.posts(brand(rows)))
