"""The Post planner, as the registry loads it."""

from core.desks.contract import Desk
from core.desks.post import model_read
from core.desks.post.beliefs import beliefs
from core.desks.post.case import Brief, PostThresholds
from core.desks.post.first_read import first_read
from core.desks.post.importers import PostImporter
from core.desks.post.records import Post, Profile
from core.desks.post.replay import REPLAY
from core.desks.post.report import conclude

DESK = Desk(
    case=Brief,
    thresholds=PostThresholds,
    kinds=[Post, Profile],
    importers={Post.kind: PostImporter()},
    export_heading="Post plan",
    first_read=lambda case, limits, _books: first_read(case, limits),
    conclude=conclude,
    question=model_read.question,
    take_answer=model_read.take_answer,
    beliefs=beliefs,
    replay=REPLAY,
)
