"""The Code audit, as the registry loads it."""

from core.desks.code.case import CodeThresholds, Submission
from core.desks.code.details import CodeDetails
from core.desks.code.records import Crash, Dismissal, Patch, PatternRuling, PatternTrial, Service
from core.desks.code.rules.counts import COUNTABLES
from core.desks.code.service import learned, model_reading, supervision
from core.desks.code.service.audit import conclude
from core.desks.code.service.beliefs import beliefs
from core.desks.code.service.demo import finish_demo, headline, scenes
from core.desks.code.service.erasing import ERASING
from core.desks.code.service.first_read import first_read
from core.desks.code.service.importer import FIXES
from core.desks.code.service.replay import REPLAY
from core.desks.code.service.sources import source
from core.desks.code.service.submissions import prepared_case
from core.engine.contract import Desk, one_by_one
from core.evidence.fixes import Fix

DESK = Desk(
    case=Submission,
    thresholds=CodeThresholds,
    details=CodeDetails,
    kinds=[Fix, Dismissal, Service, Crash, Patch, PatternTrial, PatternRuling],
    importers={Fix.kind: FIXES},
    erasing=ERASING,
    countables=COUNTABLES,
    export_heading="Code audit",
    first_read=one_by_one(first_read),
    conclude=one_by_one(conclude),
    question=model_reading.question,
    take_answer=model_reading.take_answer,
    beliefs=beliefs,
    replay=REPLAY,
    prepared_case=prepared_case,
    source=source,
    after_import=learned.after_import,
    finish_demo=finish_demo,
    waiting=lambda caller: [*supervision.waiting(caller), *learned.waiting(caller)],
    headline=headline,
    story=scenes,
)
