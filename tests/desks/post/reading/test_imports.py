from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.post.service.lessons import waiting
from core.engine.kinds import importer
from core.evidence.clock import as_of
from core.intake.dates import read_moment
from core.intake.values import read_tally
from tests.support.posts import brand, table

META = (
    "Post ID,Description,Publish time,Permalink,Post type,Date,Views,Reach\n"
    "{id},Our new coffee is here,03/04/2026 01:00,https://www.instagram.com/p/Ab1/,IG reel,Lifetime,900,{reach}\n"
)


def load(me, text, **options):
    return api.import_file(me, "posts", api.Upload("export.csv", text.encode()), api.ReadOptions(**options))


def only(me):
    [record] = api.records(me, "posts")
    return record.body


@pytest.mark.parametrize(
    ("file", "count", "measure", "total", "first", "last"),
    [
        ("meta_layout_fake_numbers.csv", 12, "reach", 76_037, "2025-01-12", "2025-04-05"),
        ("linkedin_personal.xlsx", 45, "impressions", 65_587, "2023-08-01", "2024-08-01"),
        ("tiktok_content.csv", 13, "views", 537_161, "2025-04-08", "2026-02-01"),
        ("youtube_table_data.csv", 500, "views", 7_449, "2019-05-10", "2025-08-18"),
    ],
)
def test_a_real_export_imports_as_it_comes(public_data, file, count, measure, total, first, last):
    me, upload = brand(), api.Upload.of(public_data / "posts" / file)
    assert api.import_file(me, "posts", upload).added == count
    assert api.import_file(me, "posts", upload).unchanged == count
    posts = [record.body for record in api.records(me, "posts")]
    days = sorted(str(day) for post in posts if (day := post.happened_at()))
    assert (sum(post.counts.get(measure, 0) for post in posts), days[0], days[-1]) == (total, first, last)


def test_a_table_with_no_dates_is_refused_by_name():
    with pytest.raises(api.BadInput, match=r"has no dates\. Month and Weekday do not say"):
        load(brand(), "Type;Month;Weekday;Hour;Reach\nPhoto;12;4;3;2752\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            META.format(id=1, reach=5),
            {"platform": "instagram", "format": "reel", "published_at": "2026-03-04T01:00:00-08:00"},
        ),
        (
            "Post ID,Page ID,Title,Description,Publish time,Permalink,Post type,Reactions\n"
            "7,8,In the title,,03/14/2026 09:00,,Photos,12\n",
            {"platform": "facebook", "text": "In the title", "format": "photo", "likes": 12, "reach": None},
        ),
        (
            "Engagement of single posts\nPost title,Post link,Post type,Created date,Impressions,Reposts,Content Type\n"
            "Hi,https://www.linkedin.com/feed/update/urn:li:activity:7204703086211198976,Sponsored,06/07/2024,50,2,Video\n",
            {"platform": "linkedin", "format": "video", "paid": True, "published_at": "2024-06-07T04:37:52+00:00"},
        ),
        (
            "Post id,Date,Post text,Post Link,Impressions,Replies,Reposts\n"
            '1.79825E+18,"Wed, Jun 5, 2024",Hi,https://x.com/a/status/1798250000000000001,"1,204",3,1\n',
            {"platform": "x", "impressions": 1204, "comments": 3, "published_at": "2024-06-05T07:06:24+00:00"},
        ),
        ('Post id,Date,Post text,Impressions,Reposts\n17,"Fri, Jun 5, 2026",Hi,9,1\n', {"published_at": "2026-06-05"}),
        (
            'Date,Time,Caption,Reach,Boosted\n14/03/2026,6:30 pm,"Two\nlines, 20% off",1.2K,TRUE\n',
            {"published_at": "2026-03-14T18:30:00", "text": "Two\nlines, 20% off", "topic": "discount", "reach": 1200},
        ),
    ],
    ids=["instagram", "facebook", "linkedin", "x", "x with a short id", "a spreadsheet"],
)
def test_each_layout_is_read_in_its_own_way(text, expected):
    load(me := brand(), text)
    assert only(me).model_dump(include=set(expected)) == expected


def test_a_date_that_reads_both_ways_is_asked_about():
    with pytest.raises(api.Ambiguous):
        load(brand(), "published_at,reach\n03/04/2026 09:00,5\n")


def test_a_later_export_updates_a_post_and_keeps_what_a_person_entered():
    load(me := brand(), META.format(id=17912345678901234, reach=100))
    api.post.update(me, "17912345678901234", api.post.Measured(topic="Beans", note="Where from?"))
    assert load(me, META.format(id="1.79123E+16", reach=250)).revised == 1
    assert only(me).model_dump(include={"reach", "topic", "note"}) == {
        "reach": 250,
        "topic": "beans",
        "note": "Where from?",
    }


def test_an_older_export_does_not_undo_a_later_one():
    me, row = brand(), "published_at,platform,text,reach,measured_at\n2026-03-01 09:00,x,{},{},{}\n"
    load(me, row.format("Hello", 900, "2026-03-20"))
    load(me, row.format("Hello again", 40, "2026-03-02"))
    assert (only(me).reach, only(me).measured_at) == (900, "2026-03-20")


def test_an_export_updates_a_post_that_was_logged_by_hand():
    me = brand()
    api.post.save_profile(me, {"time_zone": "Europe/London"})
    entry = {
        "platform": "IG",
        "at": "2026-03-04 09:05",
        "measured_at": "2026-03-05",
        "text": "new coffee",
        "note": "Liked",
    }
    api.post.log(me, api.post.Measured(**entry, counts={"reach": "80"}))
    assert api.post.posts(me)[0].provisional
    load(me, META.format(id=5, reach=700))
    assert (only(me).reach, only(me).note, api.post.posts(me)[0].provisional) == (700, "Liked", False)


def test_a_young_post_stays_provisional_until_its_figures_change():
    me, row = brand(), "id,published_at,platform,reach\na,2026-03-01 09:00,x,{}\n"
    for day, reach, provisional in ((2, 40, True), (9, 40, True), (9, 500, False)):
        with as_of(date(2026, 3, day)):
            load(me, row.format(reach))
            assert api.post.posts(me)[0].provisional is provisional
            assert bool(waiting(me)) is (provisional and day == 9)


@given(
    st.datetimes(datetime.fromisoformat("1971-01-01"), datetime.fromisoformat("2067-12-31")),
    st.sampled_from(
        ["%Y-%m-%dT%H:%M", "%d/%m/%Y %H:%M", "%b %d, %Y at %I:%M %p", "%d.%m.%y %H:%M:00", "%a, %d %B %Y, %I:%M%p"]
    ),
)
def test_a_time_reads_back_in_the_usual_spellings(moment, spelling):
    assert read_moment(moment.strftime(spelling), "dmy") == moment.replace(second=0, microsecond=0)


@given(st.integers(0, 10**10), st.sampled_from([",", ".", " ", "'", ""]))
def test_a_tally_reads_back_with_any_separator(number, separator):
    assert read_tally(f"{number:,}".replace(",", separator)) == number


def test_a_post_cannot_have_figures_before_its_day():
    row = {"published_at": "2099-03-01", "platform": "x", "text": "Soon"}
    measured, scheduled = (importer("posts").read(table([one]), api.ReadOptions()) for one in (row | {"views": 5}, row))
    assert not measured.drafts and len(scheduled.drafts) == 1


def test_replies_are_kept_and_are_no_posts_and_every_measure_is_kept():
    head = "Post id,Date,Post text,Impressions,Engagements,Share,Reposts,Url clicks,Detail expands\n"
    texts = [("A loaf", 3000)] * 6 + [("@sam thanks", 100)] * 18
    rows = (f"{n},2026-03-{n + 1:02},{text},{seen},60,1,41,30,7\n" for n, (text, seen) in enumerate(texts))
    load(me := brand(), head + "".join(rows))
    assert (api.post.learned(me).posts, api.post.learned(me).median, len(api.post.posts(me))) == (6, 3000, 24)
    post = api.post.posts(me)[-1].post
    assert (post.reposts, post.shares, post.other) == (41, 42, {"Detail expands": "7"})
    assert (post.figure("engagement rate"), post.figure("click-through rate")) == (2, 1)


def test_a_table_of_days_is_refused():
    with pytest.raises(api.BadInput, match="a row for each day"):
        load(brand(), "Date,Impressions\n" + "".join(f"2026-03-{day},50\n" for day in range(14, 20)))


def test_a_second_post_at_one_time_replaces_nothing_and_a_post_can_be_corrected_and_removed():
    me, entry = brand(), api.post.Measured(platform="x", at="2026-03-04 09:00", counts={"reach": 5})
    first, second = (api.post.log(me, entry.model_copy(update={"text": text})) for text in ("Rye", "Buns"))
    with pytest.raises(api.BadInput, match="on record for that time"):
        api.post.log(me, entry)
    api.post.update(me, first.key, api.post.Measured(text="Dark rye", at="2026-03-05 10:00"))
    assert [(line.post.text, line.posted[8:]) for line in api.post.posts(me)] == [
        ("Dark rye", "05 10:00"),
        ("Buns", "04 09:00"),
    ]
    api.post.remove(me, second.key)
    plan = api.answer(me, api.post.brief("Write a post", "x"))
    for at in ("2026-04-01 09:00", "2026-04-02 09:00"):
        api.post.record(me, plan.id, entry.model_copy(update={"at": at}))
    assert len(api.post.posts(me)) == 3


def test_no_hour_is_taken_from_another_clock_until_the_zone_is_known():
    load(me := brand(), META.format(id=1, reach=5))
    assert api.post.posts(me)[0].posted == "2026-03-04" and api.post.week(me).entries[0].time is None
    api.post.save_profile(me, {"time_zone": "Europe/London"})
    assert api.post.posts(me)[0].posted == "2026-03-04 09:00"
