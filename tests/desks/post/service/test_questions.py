"""What a client asks about an account on X."""

import pytest

from core import api
from core.desks.post.reading.request import read_job
from core.desks.post.records.jobs import Job, Period
from core.desks.post.service.client_report import client_report
from tests.support.posts import ask, brand, claims

ROWS = [
    {
        "Tweet id": str(day), "Tweet text": "Tea &amp; cake &lt;3", "time": f"2026-{month}-{day} 09:00 +0000",
        "impressions": 700, "engagement rate": 2 / 700, "retweets": 2, "follows": 3,
    }
    for month, day in [("03", 10), ("03", 11), ("04", 12), ("04", 13)]
]  # fmt: skip


@pytest.mark.parametrize(
    "question", ["How many followers do we have", "Are our followers growing?", "subscribers in March vs April"]
)
def test_the_accounts_followers_are_not_answered_with_follows(question):
    report = ask(brand(ROWS), question, platform="x")
    assert report.details["job"]["kind"] == "unknown"
    assert "How many followers the account has is not in an export" in report.summary


@pytest.mark.parametrize("question", ["How many followers did we gain?", "Top posts by subscribers"])
def test_followers_gained_are_follows(question):
    job = read_job(question)
    assert job.kind != "unknown" and job.measure == "follows"


def test_answers_say_what_was_counted_and_where_the_posts_are():
    me = brand(ROWS)
    gained = ask(me, "How many followers did we gain?", platform="x")
    assert "12 in all" in gained.summary and claims(gained, "follows_only")
    posted = ask(me, "How many times did we post in April 2026?", platform="x")
    assert posted.details["job"]["kind"] == "report" and "2 posts" in posted.summary
    assert (gained.verdict, gained.verdict_words) == ("plan", "Total")
    everywhere = ask(me, "Report for April 2026 on all networks", platform="instagram")
    assert everywhere.verdict_words == "Report" and "on X, against March 2026: 2 posts" in everywhere.summary
    assert "Your posts are on X" in ask(me, "Top posts", platform="instagram").summary


def test_a_cited_post_is_dated_on_the_brands_clock():
    me = brand([ROWS[0] | {"note": "People asked for scones"}])
    api.post.save_profile(me, {"time_zone": "Pacific/Honolulu"})
    assert "the post of 9 March 2026" in ask(me, platform="x").details["angle"]


def test_a_post_reads_as_it_was_written_and_the_client_sees_each_figure_once():
    me = brand(ROWS)
    account = api.post.posts(me)[0].post.account()
    assert "“Tea & cake <3”" in account and "engagement rate 0.29%" in account
    page = client_report(me, Period.months(2026, 4))
    assert "<td>Reposts</td><td>4</td><td>4</td><td>no change</td>" in page
    assert "<td>Shares</td>" not in page and "<th>Format</th>" not in page


def test_a_list_of_reports_shows_each_ones_own_heading_and_a_title_in_words():
    me = brand(ROWS)
    jobs = [
        Job(kind="report", sides=("network",), measure="likes"),
        Job(kind="top", count=5, worst=True, period=Period.months(2026, 4)),
        Job(kind="plan", about="scones"),
    ]
    for job in jobs:
        api.answer(me, api.post.brief("", "x", job=job))
    assert {(line.title, line.heading) for line in api.reports(me)} == {
        ("Report for all networks by likes", "Report"),
        ("Worst 5 posts in April 2026", "Weakest posts"),
        ("Plan a post about scones", "Plan"),
    }
