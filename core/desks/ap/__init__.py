"""The AP queue."""

from core.engine.listing import Listing

LISTING = Listing(
    name="ap",
    place=4,
    title="AP queue",
    icon=":material/receipt_long:",
    command="ap check {examples}/december.csv",
    purpose="Matches invoices to orders and receipts, clears what your reviewers always clear, and queues the rest.",
    tour="Both answers find the same exception. With memory, the reviewers' earlier decisions clear it.",
    commands={"ap": "Work the accounts-payable queue."},
    imports=("vendors", "tolerances", "orders", "receipts", "invoices", "resolutions", "policies", "companies"),
    other_kinds=("queue", "recurring", "layouts", "packs", "charges", "drafts", "batches", "payers", "codings"),
    managers_books=("tolerances", "companies", "payers"),
    keeps_a_queue=True,
)
