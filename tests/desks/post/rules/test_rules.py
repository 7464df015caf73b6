from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.post.reading import text
from core.desks.post.reading.meanings import read_rule
from core.desks.post.records.networks import network
from core.desks.post.rules.breaches import Setting, breach, over_limits
from core.desks.post.rules.captions import Guard
from core.desks.post.rules.rulebook import in_force
from core.evidence.records import Draft
from core.evidence.rules import Rule
from core.ledger.changes import changing
from tests.support.posts import ask, brand, claims
from tests.support.servers import completion

WORDINGS = [line.split(" | ") for line in Path(__file__).with_name("wordings.txt").read_text("utf-8").splitlines()[1:]]


def reading(words):
    found = read_rule(words).enforced
    checks = "; ".join(check.words().partition(": no slot")[0] for check in found.checks)
    return "-" if not checks else checks if found.whole else f"~{checks}"


def breaks(rule, draft, day=None):
    return any(breach(check, draft, Setting(day=day)) for check in read_rule(rule).enforced.checks)


def statuses(report):
    return [rule["status"] for rule in report.details["rules"]]


def test_plain_forms_are_enforced_and_nothing_else_is():
    assert {words: reading(words) for words, _ in WORDINGS} == dict(WORDINGS)


@given(
    st.lists(
        st.sampled_from([word for words, _ in WORDINGS for word in words.split()]) | st.text(max_size=4), max_size=12
    )
)
def test_any_words_can_be_read_and_checked(words):
    found = read_rule(" ".join(words))
    assert found.checks or not found.whole
    assert all(breach(check, "A plain post.", Setting()) != "" for check in found.checks)


@pytest.mark.parametrize(
    ("rule", "broken", "kept"),
    [
        ("never more than 2 hashtags", "#a #b#c", "#தமிழ் #हिन्दी, on the #16 bus, see a.com/#top"),
        ("Never say 'I'", "I love rye.", "Our rye is back."),
        ("We write our name as BrightBake, never Bright Bake or Brightbake", "Brightbake", "BrightBake #brightbake"),
        ("It's 'ryeco', never 'Ryeco'", "Ryeco is here", "Try ryeco"),
        ("iBake, never IBake", "IBake is open", "iBake is open"),
        ("Never mention eBay", "Now on ebay", "Now in the shop"),
        ("It's GitLab, not Gitlab", "Try git lab", "No name here"),
        ("We never discount more than 20%", "Save 25% today", "15% off our 100% rye"),
        ("No discounts over 20%", "Half price buns", "20% off"),
        ("Keep hashtags to 3-5", "#a", "#a #b #c"),
        ("First line under 10 characters", "Ten letters\nHi", "Hi\nand many more letters"),
        ("no emojis", "Hot ☕", "Finch™ © 2026, #1 and 3 * 4"),
        ("max 1 emoji", "🇬🇧🇫🇷", "👨‍👩‍👧‍👦"),
        ("never mention Café Nero", "Better than CAFE NERO's", "A café near you"),
        ("never mention Starbucks", "So long #StarbucksCoffee", "Stars and bucks"),
        ("never mention Starbucks", "Star\u200bbucks", "A star"),
        ("never say sale", "Our #BigSale", "Wholesale beans #wholesale"),
        ("never say tea", "Two teas", "Our team"),
        ("always include #Kettle", "Hello #KettleCorn", "Hello #kettle"),
        ("always end with 'See you soon'", "See you soon, and bring cake", "Cake. See you soon! #cake"),
        ("never mention prices", "Only ₹120", "Open from 8"),
        ("closed on Mondays", "Come by on Monday!", "We are closed on Monday, but back on Tuesday."),
        ("closed on Mondays", "Closed Sunday, see you Monday", "See you this weekend"),
        ("closed on Mondays", "Open Mon-Fri", "Open Tuesday to Sunday"),
        ("closed on Sundays", "We are open every day", "We sat in the sun"),
        ("closed on Mondays", "See you Monday, we're closed Sunday", "The café closes on Mondays"),
        ("No emojis but hashtags are ok", "Hi ☕", "Hi #a"),
        ("Never mention McDonald's", "McDonalds", "Donald"),
        ("Never mention Marks & Spencer", "Marks and Spencer", "Full marks"),
        ("Never use the word luxury", "Little luxuries", "Lux"),
        ('Never say "cure"', "It cured me", "Secure"),
        ('Never use "..."', "Hi...", "Hi."),
        ("Don't start with an emoji", "☕ Hi", "Hi ☕"),
        ("Always start with a question", "Hi. Coming?", "Coming? Hi."),
        ('Never start a post with "Hey"', "Hey there", "Oh hey"),
        ("Hashtags only at the end", "Our #coffee is here", "Hi #a #b"),
        ('It\'s "café", never "cafe"', "Our cafe", "Our Café"),
        ("Spell it BeanThere, not Bean There", "Bean There", "BeanThere"),
        ("closed on Mondays", "Come Monday for the rest of it", "Mondays are our day off"),
        ("closed on Mondays", "We're not closed this Monday", "We close on Mondays"),
        ("closed on Mondays", "Monday we close at 5", "Open every day except Monday"),
        ("Closed on Christmas Day", "Join us on Christmas Day", "Join us on Christmas Eve"),
    ],
)
def test_a_rule_tells_a_text_that_breaks_it_from_one_that_keeps_it(rule, broken, kept):
    assert breaks(rule, broken)
    assert not breaks(rule, kept)


def test_today_is_a_closed_day_when_the_post_goes_out_on_one():
    assert breaks("closed on Mondays", "Come in today", "Monday")
    assert not breaks("closed on Mondays", "Come in today", "Tuesday")


@pytest.mark.parametrize(
    ("platform", "fits", "over"),
    [
        ("x", "₹" * 140, "₹" * 141),
        ("x", "a" * 256 + " https://example.com/" + "b" * 90, "a" * 257 + " example.com"),
        ("threads", "я" * 496 + "🎉", "a" * 497 + "🎉"),
        ("bluesky", "👨‍👩‍👧‍👦" * 50 + "a" * 250, "a" * 301),
        ("mastodon", "a" * 476 + " https://example.com/" + "b" * 90, "a" * 501),
        ("tiktok", "🎉" * 1100, "🎉" * 1101),
        ("instagram", "#a #b #c #d #e", "#a #b #c #d #e #f"),
        ("linkedin", "a" * 3000, "a" * 3001),
    ],
    ids=lambda value: value[:9],
)
def test_each_network_counts_in_its_own_way(platform, fits, over):
    assert not over_limits(network(platform), fits)
    assert over_limits(network(platform), over)


def test_the_conformance_cases_of_x_pass(public_data):
    lengths, tags = (
        yaml.safe_load((public_data / "posts" / "x_conformance" / f"{name}.yml").read_text("utf-8"))["tests"]
        for name in ("validate", "extract")
    )
    for case in (
        lengths["WeightedTweetsWithDiscountedEmojiCounterTest"] + lengths["UnicodeDirectionalMarkerCounterTest"]
    ):
        draft = api.post.brief("Check", "x", api.Upload("draft.txt", case["text"].encode())).draft
        assert text.length(draft, "x") == case["expected"]["weightedLength"], case["description"]
        assert (not over_limits(network("x"), draft)) == case["expected"]["valid"], case["description"]
    for case in tags["hashtags"] + tags["hashtags_from_astral"]:
        assert [tag.text[1:] for tag in text.hashtags(case["text"])] == case["expected"], case["description"]


def test_a_rule_that_code_cannot_check_is_never_passed():
    me = brand(rules=["Keep it warm", "Never talk about politics", "No emojis and be funny", "No links"])
    report = ask(me, draft="Vote for our beans")
    assert report.verdict == "ready"
    assert statuses(report) == ["reminder", "reminder", "reminder", "kept"]
    assert len(claims(report, "rule_kept")) == 1
    assert ask(me, draft="Politics ☕").verdict == "ready"


@pytest.mark.parametrize(
    ("older", "newer", "draft"),
    [
        ("Never more than 2 hashtags", "Up to 4 hashtags", "Hi #a #b #c"),
        ("No emojis", "Emojis are fine now", "Hi ☕"),
        ("Always use an emoji", "Stop using emojis", "Hi"),
        ("Never mention Costa", "It's fine to mention Costa", "Hi Costa"),
        ("Always include #old", "Never use #old", "Hi"),
        ("We are closed on Mondays", "We now open on Mondays", "Come on Monday"),
        ("Always show faces", "Never show faces", "Hi"),
    ],
)
def test_a_newer_rule_replaces_the_one_that_it_contradicts(older, newer, draft):
    report = ask(brand(rules=[older, newer]), draft=draft)
    assert (report.verdict, statuses(report)[0]) == ("ready", "replaced")


def test_a_newer_rule_leaves_the_rest_of_an_older_one_standing():
    me = brand(rules=["No emojis and at most 2 hashtags", "Emojis are fine on Instagram"])
    assert ask(me, draft="Hi ☕").verdict == "ready"
    assert ask(me, draft="Hi #a #b #c").verdict == "breaks_rules"
    assert ask(me, draft="Hi ☕", platform="linkedin").verdict == "breaks_rules"


def test_a_later_line_is_newer_and_a_rule_said_again_is_newest():
    me = brand(rules=["Be kind", "No emojis", *(f"Never say word{'x' * n}" for n in range(8)), "Emojis are fine"])
    assert ask(me, draft="Hi ☕").verdict == "ready"
    for words in ("No emojis", "Emojis are fine", "No emojis"):
        api.post.add_rule(me, words)
    assert ask(me, draft="Hi ☕").verdict == "breaks_rules"


def test_saving_the_profile_again_replaces_it_and_its_rules():
    me = brand(rules=["No links"])
    api.post.save_profile(me, {"topics": ["tea"], "rules": ["No emojis"], "time_zone": "london"})
    assert (ask(me, draft="Hi ☕").verdict, api.post.profile(me).time_zone) == ("breaks_rules", "Europe/London")
    api.post.save_profile(me, {"voice": "Dry", "rules": ["No hashtags"]})
    assert [rule.text for rule in api.post.rules(me)] == ["No links", "No hashtags"]
    assert [record.body.topics for record in api.records(me, "profiles")] == [()]
    with pytest.raises(api.BadInput, match="no time zone Mars"):
        api.post.save_profile(me, {"time_zone": "Mars"})


RULES = [
    "Max 2 hashtags",
    "No emojis",
    "Never mention Costa",
    "Always include #Kettle",
    "Closed on Mondays",
    "Under 90 characters",
]
PIECES = [
    "Fresh beans.",
    "Better than Costa!",
    "☕",
    "#a",
    "#b",
    "#Costa",
    "See you Monday.",
    "Only £3.",
    "20% off.",
    "\n",
    "Free cake.",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=14))
def test_a_caption_is_repaired_to_keep_every_rule_or_withheld(pieces):
    guard = Guard(
        network=network("x"), checks=[check for rule in RULES for check in read_rule(rule).checks], given=["Beans"]
    )
    caption = guard.repaired(" ".join(pieces))
    if caption is not None:
        assert not any(breaks(rule, caption) for rule in RULES)
        assert not any(words in caption for words in ("£", "%", "Free"))
    assert caption or pieces[0] != "Fresh beans."


@pytest.mark.parametrize(
    "rule",
    [
        "Always end with a question",
        "Always start with a question",
        "No emojis at the start",
        "Lowercase hashtags only",
        "Hashtags only at the end",
    ],
)
def test_a_caption_is_repaired_to_keep_a_rule_on_where_things_stand(rule):
    guard = Guard(network=network("instagram"), checks=list(read_rule(rule).checks), given=[])
    caption = "☕ Our #Coffee is here."
    assert guard.faults(caption)
    assert "is here" in guard.repaired(caption)


def test_rules_of_one_file_replace_each_other_in_the_order_of_its_lines():
    me = brand(rules=["Be kind", "No emojis", *(f"Never say word{n}" for n in range(7)), "Emojis are fine"])
    assert api.post.rules(me)[1].replaced_by == "Emojis are fine"
    assert ask(me, draft="Hot ☕").verdict == "ready"


def test_a_draft_planned_outside_the_posting_hours_breaks_that_rule():
    me = brand(rules=["No posts after 8pm"])
    verdicts = [
        api.answer(me, api.post.brief("Ready?", "x", "Hi", at=f"2026-03-14 {at}")).verdict for at in ("19:00", "21:00")
    ]
    assert verdicts == ["ready", "breaks_rules"]


@pytest.mark.parametrize(
    ("banned", "allowed", "lifted"),
    [("bargains", "bargain", True), ("baked", "baking", True), ("organic", "organ", False), ("news", "new", False)],
)
def test_allowing_a_word_lifts_the_ban_on_its_own_forms_alone(banned, allowed, lifted):
    older, _ = in_force([], "instagram", [f'Never say "{banned}"', f'You may say "{allowed}"'])
    assert older.replaced == lifted


def test_a_ban_leaves_other_words_of_the_same_stem_alone():
    assert breaks('Never say "organ"', "Two organs")
    assert not breaks('Never say "organ"', "Organic beans")


@pytest.mark.parametrize(
    ("rule", "least", "most"),
    [
        ("At most seventy-five words", None, 75),
        ("At most sixteen words", None, 16),
    ],
)
def test_a_count_may_be_spelled_out(rule, least, most):
    assert [(check.least, check.most) for check in read_rule(rule).checks] == [(least, most)]


@pytest.mark.parametrize(
    ("check", "broken", "kept"),
    [
        ({"kind": "count", "what": "swear words", "most": 0}, "A damn good day", "Hello, class"),
        ({"kind": "count", "what": "calls to action", "least": 1}, "A new book is in.", "It is in. Book yours."),
        ({"kind": "link_tags", "what": "wording", "terms": ["utm_source"]}, "a.com/x", "a.com/x?utm_source=ig"),
        ({"kind": "pattern", "what": "two spaces", "terms": [" {2}"]}, "A.  B.", "A. B."),
    ],
)
def test_a_check_from_the_form_tells_drafts_apart(check, broken, kept):
    checks = [api.post.Check(**check)]
    assert api.post.try_checks(checks, broken) and not api.post.try_checks(checks, kept)


@pytest.mark.parametrize("in_profile", [False, True])
def test_a_proposal_is_a_reminder_until_it_is_confirmed(in_profile):
    me = brand() if in_profile else brand(rules=["No swearing"])
    api.post.save_profile(me, {"rules": ["No swearing"] * in_profile})
    report = ask(me, draft="Damn good")
    [waiting] = api.readings(me)
    assert (report.verdict, waiting.shown) == ("ready", "no swear words")
    assert [again.verdict for again in api.confirm(me, [waiting.id])] == ["breaks_rules"]
    api.post.save_profile(me, {"name": "Kettle", "rules": ["No swearing"] * in_profile})
    assert not api.readings(me) and ask(me, draft="Damn good").verdict == "breaks_rules"


def test_what_is_stored_is_enforced_and_confirming_makes_a_rule_no_newer():
    me = brand(rules=["Go easy on hashtags", "At most 3 hashtags", "No emojis"])
    assert all(record.body.meaning for record in api.records(me, "rules"))
    older, _, emojis = api.post.rules(me)
    api.post.confirm_rule(me, older.key, [api.post.Check(kind="count", what="hashtags", most=1)])
    api.post.confirm_rule(me, emojis.key, [api.post.Check(kind="count", what="emojis", most=1)])
    brand(rules=["Go easy on hashtags", "At most 3 hashtags", "No emojis"])  # the same file again
    assert ask(me, draft="Hi ☕ #a #b #c").verdict == "ready"
    assert ask(me, draft="Hi ☕☕").verdict == "breaks_rules"


def test_a_rule_of_an_earlier_release_gets_its_checks_stored_by_the_first_saved_answer():
    me, old = brand(), [Rule(desk="post", text=text) for text in ("No emojis", "At most 1 emoji")]
    for rule in old:
        with changing(me.open_workspace(), "Ines") as changes:
            changes.save([Draft(rule.natural_key(), rule, "an entry")], "added")
    ask(me, draft="Hi ☕", save=False)
    assert not any(record.body.meaning for record in api.records(me, "rules"))
    assert statuses(ask(me, draft="Hi ☕")) == ["replaced", "kept"]
    assert sorted(record.body.meaning["checks"][0]["most"] for record in api.records(me, "rules")) == [0, 1]


def test_a_models_proposal_is_not_enforced_and_what_code_cannot_check_is_left_out(model):
    checks = [{"kind": "count", "what": what, "most": 0} for what in ("emojis", "jokes")]
    model.script = [completion({"rules": [{"number": 1, "checks": checks, "whole": True}]})]
    me = brand()
    rule = api.post.add_rule(me, "Keep it sober: lose the little pictures")
    assert rule.read_as == "A reminder until it is confirmed. Proposed: no emojis."
    assert ask(me, draft="Hi ☕", model=False).verdict == "ready"
    assert not api.post.confirm_rule(me, rule.key).checked
    assert ask(me, draft="Hi ☕", model=False).verdict == "breaks_rules"


@pytest.mark.parametrize(
    ("rule", "written", "shown"),
    [
        ("Never say cheap", "Lunch is here. #cheapeats #lunch", "Lunch is here. #lunch"),
        ("No links", "Rye is back. Order at example.com/rye and skip the queue.", "Rye is back."),
        ("No links", "Rye is back. example.com/rye", "Rye is back."),
        ("No exclamation marks", "Rye is back!!! Come by", "Rye is back. Come by"),
    ],
)
def test_a_repair_leaves_no_trace_of_what_broke_the_rule(rule, written, shown):
    guard = Guard(network=network("instagram"), checks=list(read_rule(rule).checks), given=["example.com/rye"])
    assert guard.repaired(written) == shown
