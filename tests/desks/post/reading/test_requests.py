from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.desks.post.reading.request import read_job
from core.desks.post.service.briefs import brief
from core.evidence.clock import as_of


def span(first, last):
    return {"first": f"2026-{first}", "last": f"2026-{last}"}


READ = {
    "I need a monthly report for the client.": {"kind": "report"},
    "Recap of Q1": {"kind": "report", "period": span("01-01", "03-31")},
    "report for Feb 3 to March 9": {"kind": "report", "period": span("02-03", "03-09")},
    "worst 5 reels by CTR last month": {
        "kind": "top", "worst": True, "count": 5, "sides": ["reel"], "measure": "click-through rate",
        "period": span("04-01", "04-30"),
    },
    "Is reach falling since March?": {"kind": "trend", "measure": "reach", "period": span("03-01", "05-11")},
    "Instagram vs Facebook": {"kind": "compare", "sides": ["instagram", "facebook"]},
    "Do my cake posts do better than bread posts?": {"kind": "compare", "sides": ["cake", "bread"]},
    "Make a reel for our tasting on Friday": {"kind": "plan", "format": "reel", "about": "our tasting",
                                              "event": "2026-05-15"},
    "What should I post tomorrow?": {"kind": "plan", "period": span("05-12", "05-12")},
    "Our new rye loaf": {"kind": "plan", "about": "Our new rye loaf"},
    "Plan next week": {"kind": "week", "period": span("05-18", "05-24")},
    "Stop using emojis": {"kind": "preference"},
    "How many people did we reach?": {"kind": "usual", "measure": "reach", "total": True},
    "pull up last month's clicks": {"kind": "report", "measure": "clicks", "total": True,
                                    "period": span("04-01", "04-30")},
    "this month vs last": {"kind": "compare", "period": span("05-01", "05-31"), "against": span("04-01", "04-30")},
    "Which platform works best?": {"kind": "compare", "sides": ["network"]},
    "Plan 8 posts for June, for saves": {"kind": "week", "period": span("06-01", "06-30"), "count": 2,
                                         "measure": "saves"},
    "Give me a post about our advent calendar": {"kind": "plan", "about": "our advent calendar"},
    "rank April by likes from locals": {"kind": "unknown", "nearest": ["top"], "unread": ["locals"],
                                        "measure": "likes", "period": span("04-01", "04-30")},
}  # fmt: skip


@pytest.mark.parametrize("request_", READ)
def test_a_plain_request_fills_in_its_job(request_):
    with as_of(date(2026, 5, 11)):
        assert read_job(request_).model_dump(mode="json", exclude_defaults=True) == READ[request_]


@pytest.mark.parametrize(
    "request_",
    [
        "Report this comment as spam",
        "Best posts of our rivals",
        "Top posts on 31 February",
        "Write a reply to Sam",
        "shorter",
        "I need a video editor",
        "check our reach this month",
        "How do I get more reach this month?",
        "How many posts got comments?",
        "How many times should we post?",
        "Which people commented most?",
        "Which post had the biggest drop?",
        "Show me the calendar for next week",
        "likes next month",
        "Can we post this: reach is down",
    ],
)
def test_what_is_not_accounted_for_is_not_answered(request_):
    assert read_job(request_).kind == "unknown"


@pytest.mark.parametrize(
    ("message", "draft"),
    [
        ('"Rye is back" - is this ok?', "Rye is back"),
        ("Proofread this caption: Rye: back at 9:00", "Rye: back at 9:00"),
        ('Rewrite this to fit X: "Rye is back"', None),
        ("Review last month: top posts", None),
    ],
)
def test_a_draft_is_taken_only_from_a_message_that_asks_for_a_check(message, draft):
    assert brief(message, "x").draft == draft


@given(st.lists(st.sampled_from([word for words in READ for word in words.split()]) | st.text(max_size=4), max_size=9))
def test_a_question_with_a_strange_word_is_no_ranking_trend_or_report(words):
    assert read_job(" ".join(["zzyzx", *words])).kind not in ("top", "trend", "report")
