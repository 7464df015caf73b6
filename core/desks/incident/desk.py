"""Incident triage, as the registry loads it."""

from core.desks.incident.case import Incident, IncidentThresholds
from core.desks.incident.details import TriageDetails
from core.desks.incident.records import Received, TeamFamily, Webhook
from core.desks.incident.rules.counts import COUNTABLES
from core.desks.incident.rules.first_read import first_read
from core.desks.incident.rules.postmortem import Postmortem
from core.desks.incident.service import model_alert
from core.desks.incident.service.beliefs import beliefs
from core.desks.incident.service.demo import finish_demo, headline, prepared_case
from core.desks.incident.service.erasing import ERASING
from core.desks.incident.service.importers import FamilyImporter, PostmortemImporter
from core.desks.incident.service.inbox import MAX_BODY, receive, waiting
from core.desks.incident.service.postmortems import after_import, take_replies, waiting_readings
from core.desks.incident.service.replay import REPLAY
from core.desks.incident.service.sources import source
from core.desks.incident.service.tokens import admit
from core.desks.incident.service.triage import conclude
from core.engine.contract import Desk, Receiver, Unchecked, one_by_one

DESK = Desk(
    case=Incident,
    thresholds=IncidentThresholds,
    details=TriageDetails,
    kinds=[Postmortem, Received, Webhook, TeamFamily],
    importers={Postmortem.kind: PostmortemImporter(), TeamFamily.kind: FamilyImporter()},
    erasing=ERASING,
    countables=COUNTABLES,
    export_heading="Incident triage",
    first_read=lambda cases, limits, books: [
        first_read(case, limits, [r.body for r in books.all(TeamFamily)]) for case in cases
    ],
    unchecked=Unchecked(waiting_readings, take_replies, "Postmortems"),
    conclude=one_by_one(conclude),
    question=model_alert.question,
    take_answer=model_alert.take_answer,
    beliefs=lambda history, _limits, _books: beliefs(history),
    replay=REPLAY,
    prepared_case=prepared_case,
    headline=headline,
    finish_demo=finish_demo,
    source=source,
    waiting=waiting,
    after_import=after_import,
    webhook=Receiver(admit, receive, MAX_BODY),
)
