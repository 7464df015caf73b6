from core import api
from core.ui import asking, desk
from core.ui.incident.answer import show_answer
from core.ui.incident.history import postmortems, runbooks
from core.ui.incident.inbox import inbox, webhook
from core.ui.incident.intake import intake

desk.page(
    "incident",
    needs="your postmortems",
    tabs={
        "Triage": asking.case_tab(api.incident.Incident, intake, show_answer),
        "Inbox": inbox,
        "Runbooks": runbooks,
        "Postmortems": postmortems,
        "Webhook": webhook,
    },
)
