"""Metric why."""

from core.engine.listing import Listing

LISTING = Listing(
    name="metric",
    place=3,
    title="Metric why",
    icon=":material/query_stats:",
    command="metric {examples}/sales.csv.gz --value revenue --date date --period 2026-W13 --where region=South",
    purpose="Finds why a metric moved in your own table: the cause, its size, and what was ruled out.",
    tour=(
        "Both answers find the same cause. The one with memory checks stock first, as earlier "
        "drops taught it, and stops sooner."
    ),
    commands={"metric": "Find why a metric moved.", "metrics": "Saved metrics, connections, formats and follow-ups."},
    imports=("investigations", "events", "formats"),
    other_kinds=("metrics", "metric_words", "metric_columns", "metric_scans", "outages"),
)
