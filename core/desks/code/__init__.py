"""The Code audit."""

from core.engine.listing import Listing

LISTING = Listing(
    name="code",
    place=2,
    title="Code audit",
    icon=":material/bug_report:",
    command="code {examples}/1-delivery_report.py",
    purpose="Finds flaws in code and proposes fixes, and tells you when your team has shipped the same bug before.",
    tour="Both answers find the division. Only the one with memory finds two bugs that no rule knows, with the fixes "
    "that held.",
    commands={
        "code": "Audit code.",
        "fixes": "The bugs that your team has fixed, which the code audit learns from.",
        "heal": "Run a Python service, and heal a crash that a verified fix is precedent for.",
        "heals": "What the supervisor has seen and tried.",
    },
    imports=("fixes",),
    other_kinds=("dismissals", "services", "crashes", "patches", "pattern_trials", "pattern_rulings"),
    waits_in=(("services", ""),),
)
