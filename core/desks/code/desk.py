"""The Code audit, as the registry loads it."""

from core.desks.code import model_read
from core.desks.code.beliefs import beliefs
from core.desks.code.case import CodeThresholds, Submission
from core.desks.code.first_read import first_read
from core.desks.code.importers import FIXES
from core.desks.code.records import Dismissal
from core.desks.code.replay import REPLAY
from core.desks.code.report import conclude
from core.desks.contract import Desk
from core.evidence.fixes import Fix

DESK = Desk(
    case=Submission,
    thresholds=CodeThresholds,
    kinds=[Fix, Dismissal],
    importers={Fix.kind: FIXES},
    export_heading="Code audit",
    first_read=first_read,
    conclude=conclude,
    question=model_read.question,
    take_answer=model_read.take_answer,
    beliefs=beliefs,
    replay=REPLAY,
)
