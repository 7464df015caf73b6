"""Incident triage, as the registry loads it."""

from core.desks.contract import Desk
from core.desks.incident import model_read
from core.desks.incident.beliefs import beliefs
from core.desks.incident.case import Incident, IncidentThresholds
from core.desks.incident.first_read import first_read
from core.desks.incident.importers import PostmortemImporter
from core.desks.incident.records import Postmortem, Received, Webhook
from core.desks.incident.replay import REPLAY
from core.desks.incident.report import conclude

DESK = Desk(
    case=Incident,
    thresholds=IncidentThresholds,
    kinds=[Postmortem, Received, Webhook],
    importers={Postmortem.kind: PostmortemImporter()},
    export_heading="Incident triage",
    first_read=lambda case, limits, _books: first_read(case, limits),
    conclude=conclude,
    question=model_read.question,
    take_answer=model_read.take_answer,
    beliefs=beliefs,
    replay=REPLAY,
)
