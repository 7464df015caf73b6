"""The Pitch audit."""

from core.engine.listing import Listing

LISTING = Listing(
    name="pitch",
    place=1,
    title="Pitch audit",
    icon=":material/rocket_launch:",
    command="pitch {examples}/1-a-match.md",
    purpose="Checks a deck's arithmetic, and names your own comparable investments with what became of them.",
    tour="Both answers check the same arithmetic. Only the one with memory names the fund's own deals like this one.",
    commands={"pitch": "Audit a pitch.", "deals": "The portfolio's companies, and which are comparable."},
    imports=("investments",),
    other_kinds=("evaluations", "judgements"),
    waits_in=(("investments", "suggested:"),),
)
