"""Scores the reading of typed questions, on a folder of tables with a questions.json.

    python benchmarks/metric_questions.py FOLDER [--verbose] [--requests DIR | --replies DIR]

questions.json is a list of {file, question, metric, kind, period, baseline, filters, ambiguous}, where the periods
are pairs of dates. A question is right if it is answered over the labelled dates of the table, with the labelled
metric and filter values. A level may be read for any period that ends on the same date, or summed over one date,
which is the same figure. Labels are free text, so read the lines that are marked OTHER.

The first figure is cold: each question is asked of its bare file. For the second, a table's questions are asked in
order in one workspace, and a question back is answered from the labels and remembered: a word, by the offered choice
that the label names; a kind, by saying which. What the labels cannot answer that way stays asked.

--requests saves what the product would send to a model, as N.json. --replies plays back files of the same names.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from core import api
from core.desks.metric.case.inquiry import WEEKDAYS
from core.desks.metric.case.periods import baseline_of, read_period
from core.desks.metric.service.vocabulary import calendar_of, probing
from core.errors import Ambiguous
from tests.support.servers import ScriptedModel, completion

KINDS = {"flow": ["sum"], "count": ["count", "distinct", "sum"], "rate": ["mean", "ratio"]}
MOST_ANSWERS = 3  # to one question


def has_the_dates(me, case, label):
    period = read_period(case.period)
    with probing(me, case.metric) as probe:
        extent = probe.extent()  # which sets its clock
        at = probe.clock.sql(extent)
        times = sorted(time for (time,) in probe.ask(f"SELECT DISTINCT {at} FROM {probe.table}") if time is not None)

    def held(span):
        return [time for time in times if span.start <= time < span.end][-1 if case.metric.is_level else 0 :]

    spans = {"period": period, "baseline": baseline_of(period, case.baseline)}
    return all(held(span) == held(read_period("..".join(label[name]))) for name, span in spans.items())


def factors(expression):
    """Without its spaces or a sum around it, and a product in any order."""
    bare = re.sub(r"(?i)^sum\((.*)\)$", r"\1", re.sub(r'[\s"]', "", expression))
    return [bare] if re.search(r"[-+/(]", bare) else sorted(bare.split("*"))


def is_of_one_date(me, case):
    period, calendar = read_period(case.period), calendar_of(me, case.metric)
    return calendar.grain != "day" and period.unit == baseline_of(period, case.baseline).unit == calendar.grain


def has_the_figure(me, case, label):
    metric, kinds = case.metric, KINDS.get(label["kind"], [label["kind"]])
    if label["kind"] == "level" and is_of_one_date(me, case):
        kinds = [*kinds, "sum"]
    named = metric.value == "value" or (label["kind"] == "rate" and metric.weight)
    if metric.value in metric.table.columns or not metric.value:
        named = named or metric.value in label["metric"]
    else:
        named = named or factors(metric.value) == factors(label["metric"])
    if metric.per:
        named = all(name in label["metric"] for name in metric.table.columns if name in metric.formula.split())
    counted = metric.measure != "count" or "count(*)" in label["metric"]
    return named and counted and metric.measure in kinds


def has_the_rows(me, case, label):
    """By the rows themselves where the label is SQL on this table, and otherwise by its values."""
    filters = label["filters"] or ""
    if case.metric.measure == "distinct" and filters.lower() == f"{case.metric.value} is not null".lower():
        filters = ""  # a blank is never counted
    with suppress(api.BadInput), probing(me, case.metric, case.where) as probe:
        ours, theirs = (f"COALESCE({test or 'TRUE'}, FALSE)" for test in (probe.filter, filters))
        if not probe.ask(f"SELECT 1 FROM {probe.table} WHERE {ours} <> {theirs} LIMIT 1"):
            return True
    values = {value for text in case.where for value in text.split("=", 1)[-1].split("|")}
    wanted, is_negated = set(re.findall("'([^']*)'", filters)), bool(re.search("<>|!=|not ", filters))
    if is_negated and wanted and values == set(WEEKDAYS) - wanted:
        return True
    return bool(values) == bool(filters) and values >= wanted and any("!=" in text for text in case.where) == is_negated


def meaning_of(unclear, label):
    """The offered choice that the label names. Where a filter's value is not in the question, the word may be that."""
    values = re.findall("'([^']*)'", label["filters"] or "")
    metric = label["metric"] if all(value.casefold() in label["question"].casefold() for value in values) else None
    fitting = [choice for choice in unclear.choices if choice.partition("=")[2] in values or choice == metric]
    return next(iter(fitting), None)


def ask(me, metric, label, answers):
    """The result, what was told, and the metric as it stands afterwards."""
    for asked in range(answers + 1):
        case = None
        try:
            case = api.metric.inquire(me, metric, question=label["question"], keep=False)
            api.answer(me, case, memory=False, model=False)
        except api.BadInput as error:
            told, may_answer = str(error)[:150], asked < answers and not label["ambiguous"]
            if may_answer and isinstance(error, api.metric.Unclear) and (meaning := meaning_of(error, label)):
                api.metric.remember_word(me, metric, error.word, meaning)
            elif may_answer and isinstance(error, Ambiguous) and error.option == "measure" and case:
                measure = {"level": "level", "rate": "mean"}.get(label["kind"], "sum")
                metric = api.metric.define(me, spec=api.metric.Spec(measure=measure), like=case.metric)
            else:
                return "asked, as it should be" if label["ambiguous"] else "asked", told, metric
        else:
            is_right = (
                has_the_dates(me, case, label) and has_the_figure(me, case, label) and has_the_rows(me, case, label)
            )
            told = f"{case.metric.formula}, {case.period} against {case.baseline} {case.where}"
            return "OTHER" if not is_right else "right, once answered" if asked else "right", told, metric
    raise AssertionError


def replying(given, name):
    def reply(request):
        if given.replies and (given.replies / name).exists():
            return completion((given.replies / name).read_text("utf-8"))
        if given.requests and not (given.requests / name).exists():
            given.requests.mkdir(parents=True, exist_ok=True)
            (given.requests / name).write_text(json.dumps(request.body, indent=1, ensure_ascii=False), "utf-8")
        blank = dict.fromkeys(("period", "baseline", "value", "per"), "")
        return completion(blank | {"where": [], "measure": "as_it_is", "direction": "unstated", "unclear": ["?"]})

    return reply


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true")
    parser.add_argument("--requests", type=Path)
    parser.add_argument("--replies", type=Path)
    given = parser.parse_args()
    labels = json.loads((given.folder / "questions.json").read_text("utf-8"))
    with tempfile.TemporaryDirectory() as home, ScriptedModel() as server:
        os.environ["PRECEDENT_HOME"] = home
        if given.requests or given.replies:
            os.environ |= {"PRECEDENT_LLM_URL": server.url, "PRECEDENT_LLM_MODELS": "scripted"}
        for run, answers in (("cold", 0), ("remembering", MOST_ANSWERS)):
            me, counts, metrics = api.connect(run), Counter(), {}
            for number, label in enumerate(labels):
                server.script, file = [replying(given, f"{number}.json")], label["file"]
                try:
                    metric = metrics.get(file) or api.metric.define_for_questions(me, given.folder / file)
                    result, told, metrics[file] = ask(me, metric, label, answers)
                except api.BadInput as error:
                    result, told = "asked", str(error)[:150]
                counts[result] += 1
                if result == "OTHER" or (given.verbose and (not answers or result == "right, once answered")):
                    print(f"{result}: {label['question']}\n    {told}")
            print(f"{counts.total()} questions, {run}: {dict(counts)}")


if __name__ == "__main__":
    main()
