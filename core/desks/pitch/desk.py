"""The Pitch audit, as the registry loads it."""

from core.desks.pitch.case import Pitch, PitchThresholds
from core.desks.pitch.details import PitchDetails
from core.desks.pitch.reading.typed import corrected
from core.desks.pitch.records import KINDS
from core.desks.pitch.records.metrics import FIELDS
from core.desks.pitch.rules.counts import COUNTABLES
from core.desks.pitch.rules.first_read import first_read
from core.desks.pitch.rules.memo import memo
from core.desks.pitch.rules.report import evaluations
from core.desks.pitch.service import deals, demo, history, remarks
from core.desks.pitch.service.erasing import ERASING
from core.desks.pitch.service.model_reading import by_model
from core.desks.pitch.service.replay import REPLAY
from core.desks.pitch.service.sources import source
from core.engine.contract import Checking, Desk, one_by_one

DESK = Desk(
    case=Pitch,
    thresholds=PitchThresholds,
    details=PitchDetails,
    kinds=KINDS,
    importers=deals.IMPORTERS,
    erasing=ERASING,
    countables=COUNTABLES,
    export_heading="Investment committee memo",
    export_parts=memo,
    first_read=lambda cases, limits, _books: [first_read(case, limits) for case in cases],
    conclude=one_by_one(history.conclude),
    checking=Checking(FIELDS, corrected, by_model),
    assessments=evaluations,
    question=remarks.question,
    take_answer=remarks.take_answer,
    beliefs=history.beliefs,
    replay=REPLAY,
    prepared_case=demo.prepared_case,
    headline=demo.headline,
    case_to_check=demo.case_to_check,
    source=source,
    waiting=deals.waiting,
)
