"""Posts that nobody marked as paid or unpaid, and that look promoted. Most exports do not say."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median_high, median_low

from core.desks.post.records.posts import Post
from core.evidence.records import Record

_WIDER, _COOLER = 3, 0.5  # times the usual audience, and the usual share of it that responds
_ENOUGH = 4  # posts, to know what is usual


def look_promoted(posts: Sequence[Record[Post]]) -> list[Record[Post]]:
    """Bought reach is wide and responds little. A post that spread by itself keeps its share of responses."""
    groups: dict[str | None, list[tuple[Record[Post], int, float]]] = defaultdict(list)
    for record in posts:
        post = record.body
        responses = post.likes if post.likes is not None else post.engagements
        if not post.paid and post.audience and responses is not None:
            groups[post.format].append((record, post.audience, responses / post.audience))
    everything, found = [one for group in groups.values() for one in group], []
    for group in groups.values():
        if len(alike := group if len(group) >= _ENOUGH else everything) < _ENOUGH:
            continue
        usual, share = median_low(size for _, size, _ in alike), median_high(rate for _, _, rate in alike)
        found += [
            record
            for record, size, rate in group
            if record.body.paid is None and size >= _WIDER * usual and rate < _COOLER * share
        ]
    return found
