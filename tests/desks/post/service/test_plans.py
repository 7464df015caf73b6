from datetime import date, datetime, time, timedelta

import pytest
from icalendar import Calendar

from core import api
from core.desks.post.records.posts import PROFILE_KEY, Profile
from core.desks.post.service.demo import finish_demo
from core.evidence.clock import as_of
from tests.support.commands import precedent
from tests.support.posts import ask, brand, claims, history, reels_lead, table
from tests.support.servers import completion, tool_call


def choices(report):
    return report.details["format"], report.details["slot"]


def test_a_supported_format_is_recommended_with_real_posts_and_no_time_is():
    rows = history(lift=reels_lead)
    report = ask(brand(rows))
    assert choices(report) == ("reel", None)
    assert report.details["expected"]["low"] < 3000 < report.details["expected"]["high"]
    [why] = claims(report, "format_effect")
    reach = {row["id"]: row["reach"] for row in rows}
    cited = [item.record.key for item in report.cited_by(why) if item.record]
    assert cited and all(f"{reach[key]:,}" in why.text for key in cited)
    assert claims(report, "test")


def test_a_thin_history_says_so_and_proposes_a_test():
    report = ask(brand(history(6, reels_lead)))
    assert choices(report) == (None, None)
    assert "too thin" in report.summary and claims(report, "test")


def test_one_viral_post_makes_no_rule():
    assert choices(ask(brand(history(15, lambda row: 300 if row["place"] == 13 else 1)))) == (None, None)


@pytest.mark.parametrize("unpaid_reels", [0, 4])
def test_paid_reach_is_not_the_formats_doing(unpaid_reels):
    def boosted(row):
        row["paid"] = "yes" if row["format"] == "reel" and row["place"] >= 3 * unpaid_reels else "no"
        return 6 if row["paid"] == "yes" else 1

    report = ask(brand(history(lift=boosted)))
    assert report.details["format"] is None
    assert report.details["expected"]["middle"] < 1600


def test_recent_posts_count_for_more():
    old = history(60, lambda row: 3 if row["format"] == "photo" else 1, start=date(2025, 1, 1), seed=2)
    assert ask(brand(old + history(30, reels_lead))).details["format"] == "reel"


def test_networks_and_measures_are_never_mixed_and_provisional_posts_stay_out():
    plain = history(30)
    viewed = [row | {"views": 90_000, "reach": ""} for row in history(9, seed=2, format="reel")]
    young = [row | {"measured_at": row["published_at"][:10]} for row in history(9, lambda _: 9, seed=3, format="reel")]
    me = brand(plain + viewed + young + history(30, reels_lead, seed=4, platform="facebook"))
    report = ask(me)
    assert report.details["expected"] == ask(brand(plain, name="plain")).details["expected"]
    assert claims(report, "provisional") and claims(report, "other_measure")
    assert (report.details["format"], ask(me, platform="fb").details["format"]) == (None, "reel")


def test_the_best_day_is_passed_over_when_the_shop_is_closed():
    rows = history(70, lambda row: (3 if row["day"] == "Monday" else 1) * (2 if row["at"] == 19 else 1), every=2)
    assert ask(brand(rows, name="open")).details["slot"] == "Monday evening, 19:00"
    me = brand(rows, ["We are closed on Mondays"])
    assert ask(me).details["slot"] == "evening, 19:00"
    weekend = ask(me, "What should I post this weekend?")
    assert weekend.details["slot"] == "Saturday or Sunday evening, 19:00"
    assert weekend.details["rules"][0]["text"] == "We are closed on Mondays"


def test_a_day_and_an_hour_that_always_come_together_are_one_slot():
    saturdays = history(15, lambda _: 3, start=date(2026, 3, 7), every=7, at=9)
    tuesdays = history(15, start=date(2026, 3, 3), every=7, seed=2, at=15)
    assert ask(brand(saturdays + tuesdays)).details["slot"] == "Saturday morning, 09:00"


def test_hours_are_on_the_brands_clock():
    rows = [
        row | {"published_at": f"{row['published_at']}Z"}
        for row in history(60, lambda row: 3 if row["at"] == 12 else 1)
    ]
    api.post.save_profile(me := brand(rows), {"time_zone": "Asia/Kolkata"})
    assert ask(me).details["slot"] == "evening, 17:30"


def test_why_names_the_real_cause():
    def discounts_are_photos(row):
        if row["format"] == "photo" and row["place"] % 2:
            row["text"] = "20% off everything"
        return 0.3 if row["format"] == "photo" else 1

    report = ask(brand(history(48, discounts_are_photos)), "Why do my discount posts get so little reach?")
    assert claims(report, "cannot_tell") and not claims(report, "topic_effect")
    assert any("Photos do worse" in claim.text for claim in claims(report, "confounded"))


def test_the_precedents_of_a_question_on_a_topic_are_its_latest_posts():
    def some_are_discounts(row):
        if row["place"] % 4 == 0:
            row["text"] = "20% off everything"
        return 1

    report = ask(brand(history(24, some_are_discounts)), "Why do my offers get so little reach?")
    assert report.memory.precedents == ["p1-20", "p1-16", "p1-12", "p1-8", "p1-4"]


def test_which_and_when_are_answered_from_the_statistics():
    me = brand(history(lift=reels_lead))
    assert ask(me, "Which is better, photos or reels?").summary.startswith("Reels do better.")
    assert ask(me, "Photos or carousels?").summary.startswith("The history cannot tell")
    assert ask(me, "When should I post?").summary.startswith("The history cannot tell")


def test_memory_off_knows_only_the_networks_limits_and_writes_nothing():
    me = brand(history(lift=reels_lead), ["No emojis"])
    report = ask(me, draft="Hot ☕ #a #b #c #d #e #f", memory=False)
    assert report.details["violations"] == ["Instagram allows 5 hashtags, and this has 6."]
    assert choices(report) == (None, None) and not any(item.record for item in report.evidence)
    assert api.reports(me) == []


def test_asking_twenty_times_changes_no_evidence(memory):
    rows = history(5)
    rows[1] |= {"text": "Our new Kenyan roast", "note": "Many asked where the beans are from"}
    rows[2] |= {"text": "The bicycle rack is mended"}
    me = brand(rows, ["No emojis"])
    before = api.records(me)
    reports = [ask(me, "Write a post for our new Colombian roast") for _ in range(20)]
    assert all(report.evidence == reports[0].evidence for report in reports)
    assert api.records(me) == before
    first = reports[0]
    assert (first.memory.state, first.work.recalls, first.memory.precedents[0]) == ("on", 2, "p1-1")
    assert "p1-2" not in first.memory.precedents
    assert "where the beans are from" in first.details["angle"]
    assert "Our new Kenyan roast" in first.details["outline"][0]


def test_a_retired_belief_is_not_acted_on_and_a_pinned_one_is_a_rule():
    me = brand(history(lift=reels_lead))
    [id] = ask(me).beliefs
    api.review(me, id, api.Ruling("retired", "We have no camera"))
    report = ask(me)
    assert report.details["format"] is None and claims(report, "belief_set_aside") and not report.beliefs
    api.review(me, id, api.Ruling("restored", "We have one"))
    api.review(me, id, api.Ruling("pinned", "For good"))
    assert [rule.read_as for rule in api.post.rules(me)] == ["Read as: the plan prefers reels on Instagram."]


def test_a_preference_is_offered_kept_for_the_conversation_and_not_saved():
    me = brand(rules=["Always use an emoji"])
    said = api.post.brief("Stop using emojis", "instagram")
    offer = api.answer(me, said)
    assert "would replace “Always use an emoji”" in offer.summary
    later = api.post.continued(api.post.brief("Check this", "instagram", "Hot ☕"), said, offer)
    assert api.answer(me, later).verdict == "breaks_rules"
    assert len(api.post.rules(me)) == 1


def test_a_models_captions_are_repaired_or_withheld_and_its_figures_checked(model):
    me = brand(history(lift=reels_lead), ["No emojis", "Never mention Costa", "Max 1 hashtag"])
    captions = ["Fresh coffee ☕ for £3.50. Costa could never. #a #b", "Two for one until 5 May!", "Coffee, just £2."]
    model.script = [
        completion("No tool is needed."),
        lambda request: completion(
            {
                "remarks": [
                    {"text": text, "sources": [request.id_of("Format: reel")]}
                    for text in ("Make it a reel.", "Expect 77,000.")
                ],
                "captions": captions,
            }
        ),
    ]
    report = ask(me, "Write a post about our coffee at £3.50")
    assert report.details["captions"] == [{"text": "Fresh coffee for £3.50. #a", "repaired": True}]
    assert [claim.text for claim in claims(report, "model_reply")] == ["Make it a reel."]
    assert report.withheld == 3 and claims(report, "caption")[0].basis == "generated"
    assert "Never mention Costa" in model.requests[1].prompt
    assert report.details["caption"] == "Fresh coffee for £3.50. #a"


def test_the_calendar_keeps_nine_oclock_across_daylight_saving_and_skips_closed_days():
    me = brand(history(lift=reels_lead), ["Always post at 9am", "Closed on Mondays"])
    api.post.save_profile(me, {"time_zone": "Europe/London"})
    week = api.post.week(me, start=date(2026, 10, 22), posts=7)
    week.entries[0].caption = "=1+1, then; more"
    calendar = Calendar.from_ical(api.post.as_ics(week))
    starts = [event.start for event in calendar.events]
    assert len(starts) == 6 and all(start.time() == time(9) and start.weekday() for start in starts)
    assert {start.utcoffset() for start in starts} == {timedelta(0), timedelta(hours=1)}
    assert calendar.timezones and {entry.format for entry in week.entries} == {"reel"}
    assert b"2026-10-25T09:00:00+00:00" in api.post.as_csv(week) and b"'=1+1" in api.post.as_csv(week)


def test_the_readout_says_what_worked_what_did_not_and_what_to_test():
    rows = history(30, reels_lead, every=2)
    me, last = brand(rows), datetime.fromisoformat(rows[-1]["published_at"]).date()
    sections = api.answer(me, api.post.readout_brief(me, until=last)).by_section()
    assert "The reel of" in sections["What worked"][0].text
    assert "reel" not in sections["What did not"][0].text and sections["What to test"]


def test_a_model_words_the_readout_and_writes_no_caption_for_it(model):
    me = brand(history(30, reels_lead, every=2))

    def reply(request):
        remark = {"text": "The reel did best.", "sources": [request.id_of("The reel of")]}
        return completion({"remarks": [remark], "captions": ["Buy coffee"]})

    model.script = [reply]
    report = api.answer(me, api.post.readout_brief(me))
    assert [claim.text for claim in report.claims if claim.basis == "generated"] == ["The reel did best."]


def test_the_commands_from_a_plan_to_its_measured_result(tmp_path):
    (tmp_path / "posts.csv").write_bytes(table(history(lift=reels_lead)).data)
    (draft := tmp_path / "draft.txt").write_text("Hot ☕\r\n", "utf-8")
    assert precedent("import", "posts", tmp_path / "posts.csv").status == 0
    assert precedent("posts", "profile", "--rule", "no emojis", "--network", "instagram,x").status == 0
    report = precedent("post", "Check this", "--platform", "Instagram", "--draft", draft, "--json").json
    assert (report["verdict"], report["details"]["length"], len(report["details"]["violations"])) == (
        "breaks_rules",
        5,
        1,
    )
    unmeasured = precedent("record", report["id"], "--at", "2026-09-01 09:00")
    assert unmeasured.status == 2 and "measured" in unmeasured.err
    for reach in ("90", "1,500"):
        post = precedent("record", report["id"], "--at", "2026-09-01 09:00", "--reach", reach, "--json").json
    assert (post["body"]["text"], post["body"]["reach"], post["revision"]) == ("Hot ☕", 1500, 2)
    assert precedent("posts", "log", post["key"], "--topic", "Tea", "--json").json["body"]["topic"] == "tea"
    assert precedent("posts", "learned", "--json").json["posts"] == 41
    assert len(precedent("posts", "week", "--ics", tmp_path / "week.ics", "--json").json["entries"]) == 6
    assert precedent("post", "Hi", "--platform", "myspace").status == 2


@pytest.mark.slow
def test_the_replay_of_the_demo_shows_no_leak_and_memory_ahead(memory):
    me = api.connect("demo")
    api.load_demo(me, ["post"])
    proof = api.replay(me, "post")
    assert not proof.leaks
    for name, sign in (("forecast_error", -1), ("rules_kept", 1)):
        assert sign * sum(c.on.scores[name] - c.off.scores[name] for c in proof.cases if name in c.on.scores) > 0


def test_a_question_gets_its_own_answer_or_is_told_that_there_is_none():
    def lift(row):
        row["likes"] = 90 if row["format"] == "photo" else 30 + row["place"] % 4
        row["text"] += " #coffee" * (row["place"] % 2)
        return reels_lead(row) * (2 if row["place"] % 2 else 1)

    rows = history(lift=lift)
    me = brand(rows, ["No emojis"])
    for question, words in {
        "What was my best post?": f"{max(row['reach'] for row in rows):,} (reel",
        "Which photo did worst?": f"{min(row['reach'] for row in rows if row['format'] == 'photo'):,} (photo",
        "Which gets more likes, reels or photos?": "Photos do better",
        "Do hashtags help?": "they do better",
        "Do emojis help?": "too thin",
        "Is my reach going down?": "within chance",
        "Why do my reels do so badly?": "In fact they do well",
        "Is 8am better than 7pm?": "cannot tell which is better",
        "What are my rules?": "No emojis",
        "Should I keep doing giveaways?": "no measured posts on the topic “giveaway”",
        "Which day gets the most likes?": "For likes, nothing leads",
        "How often should I post?": "not understood",
        "Should I post more often?": "not understood",
        "Is video worth the effort?": "Reels get about",
        "Should I bother posting at weekends?": "Weekend posts get about",
        "Do boosted posts work?": "no measured paid posts",
        "Top posts by clicks": "no post on Instagram has a figure for clicks",
        "What was our biggest hit?": "Highest reach",
        "Tell me what's been working": "Reels get about",
        "How many emojis am I allowed?": "No emojis",
        "How many posts have I done?": "(40 posts)",
        "What should I try next?": "To learn the best",
    }.items():
        assert words in ask(me, question).summary, question


def test_a_request_is_never_the_caption_and_the_outline_keeps_the_rules(memory):
    rows = history(12, text="Better than Costa. Come and taste the coffee. #coffee #Costa")
    report = ask(brand(rows, ["Never mention Costa", "Always include #Kettle"]), "Write a post for our new coffee")
    assert report.details["caption"] is None and report.memory.precedents
    assert report.details["outline"][-2:] == [
        "[Close with what the reader should do, as in “Come and taste the coffee.”]",
        "#Kettle #coffee",
    ]
    assert "Costa" not in " ".join(report.details["outline"])


def test_a_launch_is_not_announced_after_it():
    me = brand(history(70, lambda row: 3 if row["day"] == "Thursday" else 1, every=2))
    with as_of(date(2026, 8, 3)):
        assert ask(me).details["slot"] == "Thursday"
        report = ask(me, "Write a post for our launch on Wednesday")
    assert "Thursday" not in (report.details["slot"] or "") and "by Wednesday 5 August" in report.summary


def test_the_model_chooses_the_job_and_the_conversation_keeps_its_network(model):
    rows = history(12, platform="facebook")
    look = {"job": "top", "network": "facebook", "count": 1}
    model.script = [tool_call("look_up", look), completion({"remarks": [], "captions": []})]
    report = ask(me := brand(rows), "what did folks love over on the blue app")
    assert f"{max(row['reach'] for row in rows):,}" in report.summary
    assert "Highest reach" in model.requests[1].body["messages"][-1]["content"]
    assert api.report(me, report.id).case.platform == "facebook"
    after = ["post", "Top posts on LinkedIn", "--after", report.id, "--workspace", "brand", "--json"]
    assert precedent(*after).json["details"]["platform"] == "linkedin"


def test_a_measure_that_was_plainly_asked_for_is_kept_where_the_model_drops_it(model):
    model.script = [tool_call("look_up", {"job": "top"}), completion({"remarks": [], "captions": []})]
    assert "Highest likes" in ask(brand(history(4, likes=7)), "Top posts by likes").summary


def test_last_month_is_set_beside_the_one_before():
    me = brand(history(noise=0, lift=lambda row: 2 if row["place"] >= 8 else 1))
    with as_of(date(2026, 5, 10)):
        assert "8 posts. Reach: 16,000, against 8,000 (+100%)." in ask(me, "How did last month go?").summary
        summary = ask(me, "How did April compare with March?").summary
    assert "median reach of 2,000, and 16,000 in all. In March 2026, 8 posts had a median reach of 1,000" in summary


def test_the_summary_says_where_the_plan_departs_from_the_request():
    me = brand(history(lift=reels_lead), ["Closed on Mondays", "Never mention Bean Barn"])
    for request, words in {
        "Make a carousel about our beans": "reel does best, though you asked for carousel. Expected reach as carousel",
        "What should I post on Monday?": "Your rules leave out Monday",
    }.items():
        assert words in ask(me, request).summary, request


def test_the_demo_leaves_a_retracted_profile_retracted():
    finish_demo(me := brand())
    assert api.post.profile(me)
    api.retract(me, Profile.kind, PROFILE_KEY, "not ours")
    finish_demo(me)
    assert api.post.profile(me) is None
