from core.ui import desk
from core.ui.ap.afterwards import decided, payments, touchless_rate
from core.ui.ap.queue import queue
from core.ui.ap.vendors import vendors

desk.page(
    "ap",
    needs="your vendors, orders, receipts and past resolutions",
    tabs={
        "Queue": queue,
        "Decided": decided,
        "Payments": payments,
        "Touchless rate": touchless_rate,
        "Vendors": vendors,
    },
)
