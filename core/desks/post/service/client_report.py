"""A period's report for a client: one HTML file, whose charts are drawn in it and which loads nothing."""

from collections.abc import Iterable, Sequence
from html import escape

from core.desks.post.records.jobs import Period
from core.desks.post.records.levels import Factor
from core.desks.post.records.measures import FOLLOWS_ONLY, Measure, in_unit
from core.desks.post.records.networks import networks
from core.desks.post.records.posts import DESK
from core.desks.post.rules import periods
from core.desks.post.rules.choices import Chooser
from core.desks.post.rules.results import Result, Results, middle
from core.desks.post.rules.statements import proposal, statement
from core.desks.post.service.lessons import choosing, open_brand
from core.engine.callers import Caller
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.wording import capital, counted, shorten

_TESTED: tuple[Factor, ...] = ("format", "hour", "weekday")
_TOP, _CAPTION = 5, 160
_WIDTH, _LABEL, _VALUE, _ROW = 720, 170, 110, 28  # of a chart, in its own units
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
html {{ background: #fff; }}
body {{ font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 50rem; margin: 2rem auto; padding: 0 1rem; }}
h1 {{ margin-bottom: 0; }} h2 {{ border-bottom: 2px solid #327ddc; margin-top: 2.5rem; }}
h3 {{ font-size: 1rem; margin: 1.6rem 0 .4rem; break-after: avoid; }} .aside {{ color: #5c6470; font-size: .9rem; }}
table {{ border-collapse: collapse; width: 100%; font-size: .95rem; }} svg, tr {{ break-inside: avoid; }}
th, td {{ text-align: right; padding: .3rem 0 .3rem .8rem; border-bottom: 1px solid #dde1e6; white-space: nowrap; }}
tr > :first-child {{ text-align: left; padding-left: 0; white-space: normal; overflow-wrap: anywhere; }}
tr > :first-child {{ min-width: 7rem; }}
svg {{ width: 100%; font-size: 14px; fill: #1c2430; }} rect {{ fill: #327ddc; }}
</style></head><body>
<h1>{title}</h1>
{body}
</body></html>
"""


def client_report(caller: Caller, period: Period, platforms: Sequence[str] = (), measure: Measure | None = None) -> str:
    """For these networks, or all that have posts in the period. Notes and rules are the team's own, and stay out."""
    caller.require("viewer", DESK)
    history, brand = open_brand(caller)
    names = platforms or [results.platform for results in brand.each_network() if results.platform in networks()]
    each = [choosing(history, brand, name, period.last) for name in names]
    sections = [
        _network(results, chooser, period, measure) for results, chooser in each if periods.posted_in(results, period)
    ]
    if not sections:
        raise BadInput(f"No post of {period} is measured yet. Choose another period, or import a later export.")
    name = (brand.profile and brand.profile.body.name) or caller.workspace
    method = (
        f"Against {period.before()}. Each post counts in the period in which it went out, with its figures as last "
        f"measured; replies are left out. Prepared on {today().day} {today():%B %Y}."
    )
    return _PAGE.format(title=escape(f"{name}: {period}"), body="\n".join([_aside(method), *sections]))


def _network(usual: Results, chooser: Chooser, period: Period, measure: Measure | None) -> str:
    results = usual.measured_by(measure)
    absent = not periods.posted_in(results, period)
    results = usual if absent else results
    posts, name = periods.posted_in(results, period), results.measure
    sizes = [len(periods.posted_in(usual, one)) for one in (period, period.before())]
    rows = [["Posts", f"{sizes[0]:,}", f"{sizes[1]:,}", f"{sizes[0] - sizes[1]:+,}"]]
    totals = {one.measure: one for one in periods.totals(results, period)}
    shares, reposts = totals.get("shares"), totals.get("reposts")
    if shares and reposts and (shares.now, shares.before) == (reposts.now, reposts.before):
        del totals["shares"]  # they would read as twice as many
    rows += [
        [capital(one.measure), f"{one.now:,}", "–" if one.before is None else f"{one.before:,}", one.change]
        for one in totals.values()
    ]
    young, paid = sum(results.brand.is_provisional(r.record.body) for r in posts), sum(r.paid for r in posts)
    remarks = [f"No post here has a figure for {measure}."] * absent
    remarks += ["Shares include reposts."] * ("shares" in totals and "reposts" in totals)
    remarks += [FOLLOWS_ONLY] * ("follows" in totals)
    remarks += [f"These include {counted(paid, 'paid post')}."] * bool(paid)
    remarks += [f"Measured early, and likely to grow: {counted(young, 'post')}."] * bool(young)
    by, points = periods.course(name, posts)
    formats = dict.fromkeys(format for result in posts if (format := result.levels["format"]))
    of_format = {format: [result for result in posts if result.levels["format"] == format] for format in formats}
    best = sorted(posts, key=lambda result: -result.value)[:_TOP]
    tests = filter(None, (chooser.experiment(one) for one in _TESTED if one != "format" or usual.used(one)))
    return "\n".join(
        [
            f"<h2>{escape(results.title)}</h2>",
            _table(["", "This period", "The one before", "Change"], rows),
            _aside(" ".join(remarks)),
            _bars(
                f"{capital(name)} by {by} of posting",
                [
                    (
                        f"{p.start:%B %Y}" if by == "month" else f"From {max(p.start, period.first):%d %b}",
                        in_unit(name, p.value),
                    )
                    for p in points
                ],
            ),
            _bars(
                f"Median {name} by format",
                [(f"{capital(results.name('format', f))} ({len(of)})", middle(of) or 0) for f, of in of_format.items()],
            ),
            "<h3>Top posts</h3>",
            _table(["Post", "Date", "Format", capital(name)], map(_post, best)),
            _list(
                "What we learned",
                [f"{statement(usual, effect)}." for effect in chooser.supported]
                or ["No format, topic or time stands out by more than chance yet."],
            ),
            _aside(f"From {counted(len(usual.settled), 'settled post')} up to the end of the period."),
            _list("What to test next", [proposal(usual, test) for test in tests][:2]),
        ]
    )


def _post(result: Result) -> list[str]:
    post = result.record.body
    words = shorten(post.text, _CAPTION) or post.link or "(no caption)"
    return [words + " (paid)" * result.paid, f"{result.day:%d %b %Y}", post.format or "", f"{result.value:,}"]


def _aside(text: str) -> str:
    return f'<p class="aside">{escape(text)}</p>' if text else ""


def _list(title: str, lines: Sequence[str]) -> str:
    return f"<h3>{title}</h3><ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>" if lines else ""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Without its empty columns."""
    names, *lines = zip(*(column for column in zip(header, *rows, strict=True) if any(column[1:])), strict=True)
    head = "".join(f"<th>{escape(name)}</th>" for name in names)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in line)}</tr>" for line in lines)
    return f"<table><tr>{head}</tr>{body}</table>"


def _bars(title: str, bars: Sequence[tuple[str, float]]) -> str:
    """Plain SVG, since Altair needs a script or a renderer, and a mail program runs neither."""
    if len(bars) < 2:
        return ""
    scale = (_WIDTH - _LABEL - _VALUE) / (max(value for _, value in bars) or 1)
    drawn = "".join(
        f'<g transform="translate(0 {_ROW * place})"><text y="18">{escape(shorten(label, 22))}</text>'
        f'<rect x="{_LABEL}" y="3" height="20" rx="2" width="{max(value * scale, 0):.0f}"/>'
        f'<text x="{_LABEL + max(value * scale, 0) + 8:.0f}" y="18">{value:,}</text></g>'
        for place, (label, value) in enumerate(bars)
    )
    heading = escape(title)
    box = f"0 0 {_WIDTH} {_ROW * len(bars)}"
    return f'<h3>{heading}</h3><svg role="img" aria-label="{heading}" viewBox="{box}">{drawn}</svg>'
