from core.ui import desk
from core.ui.post.brand import brand
from core.ui.post.conversation import conversation
from core.ui.post.results import results
from core.ui.post.week import calendar, readout

desk.page(
    "post",
    needs="a network's export of your posts",
    tabs={
        "Plan": conversation,
        "Results": results,
        "Profile and rules": brand,
        "Calendar": calendar,
        "Weekly readout": readout,
    },
)
