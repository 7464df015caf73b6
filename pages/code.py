from core import api
from core.ui import asking, desk
from core.ui.code.answer import show_answer
from core.ui.code.fixes import fixed_bugs
from core.ui.code.intake import intake
from core.ui.code.supervisor import supervisor

desk.page(
    "code",
    needs="the bugs that your team has fixed",
    tabs={
        "Audit": asking.case_tab(api.code.Submission, intake, show_answer),
        "Fixed bugs": fixed_bugs,
        "Supervisor": supervisor,
    },
)
