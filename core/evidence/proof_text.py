"""A replay's findings in words, for the page and the terminal alike."""

from core.evidence.proof import Difference, Measured, Paired, Proof, Replayed

_COUNTS = ("Better", "Worse", "Finding")
HEADER = ("Measure", "Cases", "Memory on", "Ledger alone", "Memory off", "On minus off (95% interval)", *_COUNTS)
HINDSIGHT_HEADER = ("Measure", "Cases", "With Hindsight", "Ledger alone", "Difference (95% interval)", *_COUNTS)
_LANES = {"on": "Memory on", "ledger": "Ledger alone", "off": "Memory off"}
_FINDINGS = {
    "too_few": "too few cases to tell",
    "helps": "{} helps",
    "hurts": "{} hurts",
    "no_clear_difference": "no clear difference",
}


def headline(proof: Proof) -> str:
    control = sum(case.control for case in proof.cases)
    counts = f"Cases replayed: {len(proof.cases):,}, of which {control:,} had no precedent and no rule."
    return f"{counts} Synthetic: this workspace holds invented data." if proof.synthetic else counts


def when(proof: Proof) -> str:
    return f"Replayed by {proof.author} on {proof.replayed_at.astimezone():%Y-%m-%d at %H:%M}."


def on_hindsight(proof: Proof) -> list[str]:
    """Where Hindsight helps and where it does not: each measure is named once, under what was found of it."""
    if proof.incomplete:
        return [
            f"Hindsight could not be searched in full for {proof.incomplete:,} of {len(proof.cases):,} cases, so this "
            "replay cannot say what it adds. Replay again once memory is ready."
        ]
    openings = {
        "Hindsight helps": "Hindsight helps",
        "Hindsight hurts": "Hindsight hurts",
        "no clear difference": "Hindsight makes no clear difference",
        "no difference": "Hindsight adds nothing here, as the ledger alone scores the same in each of these cases",
        "too few cases to tell": "Too few cases to tell",
    }
    lines = [
        f"{opening}: {'; '.join(titles)}."
        for finding, opening in openings.items()
        if (
            titles := [f"“{m.title}”" for m in proof.measures if m.hindsight_adds.cases and _of_hindsight(m) == finding]
        )
    ]
    widened = sum(case.found_by_hindsight > 0 for case in proof.cases)
    return [*lines, f"Answers that draw on a record which only Hindsight found: {widened:,} of {len(proof.cases):,}."]


def hindsight_rows(proof: Proof) -> list[list[str]]:
    return [
        [*_name(m, adds), m.show(m.informed.on), m.show(m.informed.ledger), *_difference(m, adds), _of_hindsight(m)]
        for m in proof.measures
        if (adds := m.hindsight_adds).cases and not proof.incomplete
    ]


def _of_hindsight(measure: Measured) -> str:
    adds = measure.hindsight_adds
    if adds.finding == "no_clear_difference" and not (adds.better or adds.worse):
        return "no difference"
    return _FINDINGS[adds.finding].format("Hindsight")


def rows(proof: Proof, control: bool) -> list[list[str]]:
    groups = [(measure, measure.control if control else measure.informed) for measure in proof.measures]
    return [_row(measure, group)[: -1 if control else None] for measure, group in groups if group.cases]


def control_line(proof: Proof) -> str:
    if proof.leaks:
        return f"Leak: the answers differ on cases that memory had nothing for: {', '.join(proof.leaks)}."
    if any(case.control for case in proof.cases):
        return "The three lanes score the same on every case that memory had nothing for."
    return "Memory had something for every case, so there is no control group."


def worsened(proof: Proof, case: Replayed) -> str:
    others = (("with memory off", case.off, case.worse), ("with the ledger alone", case.ledger, case.worse_than_ledger))
    return "; ".join(
        f"{m.title}: {m.show(case.on.scores[m.name])} against {m.show(lane.scores[m.name])} {how}"
        for how, lane, worse in others
        for m in proof.measures
        if m.name in worse
    )


def costs(proof: Proof) -> list[str]:
    lines = [
        f"{_LANES[name]}: {work.seconds:,.1f} s, {work.recalls:,} recalls, {work.model_calls:,} model calls, "
        f"{work.tokens:,} tokens."
        for name, work in proof.work.items()
    ]
    if model := proof.model:
        lines.append(
            f"With the model, {model.runs} runs of {model.answers} answers: the verdict flipped in "
            f"{model.verdict_flips}, the wording changed in {model.text_flips}, and the better-graded lane changed in "
            f"{model.grade_flips} cases. Generated sentences shown: {model.shown}; withheld: {model.withheld}. "
            f"Calls that failed: {model.failed}."
        )
    return lines


def _row(measure: Measured, group: Paired) -> list[str]:
    means = map(measure.show, (group.on, group.ledger, group.off))
    return [*_name(measure, group), *means, *_difference(measure, group), _FINDINGS[group.finding].format("memory")]


def _name(measure: Measured, group: Difference) -> list[str]:
    return [f"{measure.title} ({measure.better} is better)", f"{group.cases:,}"]


def _difference(measure: Measured, group: Difference) -> list[str]:
    low, high = (measure.show(end, signed=True).removesuffix(" points") for end in (group.low, group.high))
    return [f"{measure.show(group.difference, signed=True)} ({low} to {high})", f"{group.better:,}", f"{group.worse:,}"]
