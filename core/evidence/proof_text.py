"""A replay's findings in words, for the page and the terminal alike."""

from core.evidence.proof import Measured, Paired, Proof, Replayed

HEADER = ("Measure", "Cases", "Memory on", "Memory off", "Difference (95% interval)", "Better", "Worse", "Finding")
_FINDINGS = {
    "too_few": "too few cases to tell",
    "helps": "memory helps",
    "hurts": "memory hurts",
    "no_clear_difference": "no clear difference",
}


def headline(proof: Proof) -> str:
    control = sum(case.control for case in proof.cases)
    counts = f"Cases replayed: {len(proof.cases):,}, of which {control:,} had no precedent and no rule."
    return f"{counts} Synthetic: this workspace holds invented data." if proof.synthetic else counts


def rows(proof: Proof, control: bool) -> list[list[str]]:
    groups = [(measure, measure.control if control else measure.informed) for measure in proof.measures]
    return [_row(measure, group)[: -1 if control else None] for measure, group in groups if group.cases]


def control_line(proof: Proof) -> str:
    if proof.leaks:
        return f"Leak: the two answers differ on cases that memory had nothing for: {', '.join(proof.leaks)}."
    if any(case.control for case in proof.cases):
        return "The two answers agree on every case that memory had nothing for."
    return "Memory had something for every case, so there is no control group."


def worsened(proof: Proof, case: Replayed) -> str:
    return "; ".join(
        f"{m.title}: {m.show(case.on.scores[m.name])} against {m.show(case.off.scores[m.name])}"
        for m in proof.measures
        if m.name in case.worse
    )


def costs(proof: Proof) -> list[str]:
    lines = [
        f"Memory {name}: {work.seconds:,.1f} s, {work.recalls:,} recalls, {work.model_calls:,} model calls, "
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
    low, high = (measure.show(end, signed=True).removesuffix(" points") for end in (group.low, group.high))
    return [
        f"{measure.title} ({measure.better} is better)",
        f"{group.cases:,}",
        measure.show(group.on),
        measure.show(group.off),
        f"{measure.show(group.difference, signed=True)} ({low} to {high})",
        f"{group.better:,}",
        f"{group.worse:,}",
        _FINDINGS[group.finding],
    ]
