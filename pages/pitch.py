from core import api
from core.ui import asking, desk
from core.ui.pitch.answer import show_answer
from core.ui.pitch.deals import portfolio
from core.ui.pitch.intake import intake

desk.page(
    "pitch",
    needs="your portfolio spreadsheet",
    tabs={"Audit": asking.case_tab(api.pitch.Pitch, intake, show_answer), "Portfolio": portfolio},
)
