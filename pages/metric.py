from core import api
from core.ui import asking, desk
from core.ui.metric.answer import show_answer
from core.ui.metric.intake import intake
from core.ui.metric.saved import metrics_and_formats

desk.page(
    "metric",
    needs="earlier investigations",
    tabs={
        "Investigate": asking.case_tab(api.metric.Inquiry, intake, show_answer),
        "Metrics and formats": metrics_and_formats,
    },
)
