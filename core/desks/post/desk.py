"""The Post planner, as the registry loads it."""

from core.desks.post.case import Brief, PostThresholds
from core.desks.post.details import PostDetails
from core.desks.post.reading.exports.importer import PostImporter
from core.desks.post.reading.request import first_read
from core.desks.post.records.calendar import Planned
from core.desks.post.records.posts import Post, Profile
from core.desks.post.rules.counts import COUNTABLES
from core.desks.post.service import model, rulebook
from core.desks.post.service.answers import conclude
from core.desks.post.service.brand import import_choices
from core.desks.post.service.conversation import directed
from core.desks.post.service.demo import finish_demo, headline, prepared_case
from core.desks.post.service.erasing import ERASING
from core.desks.post.service.history import beliefs
from core.desks.post.service.lessons import waiting
from core.desks.post.service.replay import REPLAY
from core.desks.post.service.sources import source
from core.engine.contract import Desk, Unchecked, one_by_one
from core.evidence.rules import Rule

DESK = Desk(
    case=Brief,
    thresholds=PostThresholds,
    details=PostDetails,
    kinds=[Post, Profile, Planned],
    importers={Post.kind: PostImporter()},
    erasing=ERASING,
    countables=COUNTABLES,
    export_heading="Post plan",
    first_read=lambda briefs, limits, _books: [first_read(brief, limits) for brief in briefs],
    conclude=one_by_one(conclude),
    unchecked=Unchecked(rulebook.waiting_rules, rulebook.take_replies, "Profile and rules"),
    before_answer=rulebook.store_meanings,
    directed=directed,
    question=model.question,
    take_answer=model.take_answer,
    beliefs=beliefs,
    replay=REPLAY,
    prepared_case=prepared_case,
    source=source,
    waiting=waiting,
    headline=headline,
    finish_demo=finish_demo,
    import_choices={Post.kind: import_choices},
    known_again={Post.kind: PostImporter().matched, Rule.kind: rulebook.with_meanings},
)
