"""What Ask memory can count of the brand's posts."""

from collections.abc import Iterator, Sequence

from core.desks.post.records.networks import networks, title_of
from core.desks.post.records.posts import Post
from core.evidence.counts import Amount, Countable, Facet, Item
from core.evidence.records import Record

# Reach is not among them: one person may be reached by many posts, so its sum is no audience.
_SUMMED = ("likes", "comments", "shares", "saves", "views", "impressions", "clicks", "follows")


def _posts(records: Sequence[Record[Post]]) -> Iterator[Item]:
    for record in records:
        post = record.body
        yield Item(
            [record],
            {
                "network": post.platform and title_of(post.platform),
                "format": post.format,
                "topic": None if post.topic_assigned else post.topic,
                "type": "reply" if post.is_reply else "original",
            },
            {"date of publication": post.happened_at()},
            {name: [(getattr(post, name), None)] for name in _SUMMED},
            "replies and reposts" if post.is_reply else "",
            ["type"],
        )


COUNTABLES = [
    Countable(
        "posts",
        "post",
        [Post],
        _posts,
        "These are the published posts on record, with their figures as last measured.",
        [
            Facet("network", {one.title: one.aliases for one in networks().values()}, ["platform"]),
            Facet("format", is_noun=True),
            Facet("topic", called=["about"]),
            Facet("type", {"reply": ()}, is_noun=True),
        ],
        ["date of publication"],
        [Amount(name, is_money=False) for name in _SUMMED],
        verbs=["posted", "publish", "published", "get", "got"],
    )
]
