"""Scores the desk on a folder of postmortems with a labels.json and an alerts.json.

    python -m benchmarks.incident_real FOLDER [--verbose] [--requests DIR | --replies DIR]

labels.json is a list of {file, date, service, cause, steps: [{step, result, quote}]}, and alerts.json a list of
{text, repeats, quotes_line}, where `repeats` is a file or null. All go into one workspace. A step that was read is
paired with the labelled one that shares most of its quotation or wording. A cause counts as right if it holds a third
of the label's words, which fails a right cause in other words. So each is printed beside its label, for a judge.

--requests saves what the product would send to a model, as FILE-N.json, and scores nothing. --replies plays back files
of the same names, each holding the JSON that the request's schema asks for.
"""

import argparse
import json
import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks.common import fresh_home
from core import api
from core.desks.incident.reading.outline import plain
from core.desks.incident.reading.terms import overlap, terms
from core.errors import Ambiguous
from tests.support.servers import ScriptedModel, completion

NOTHING = dict.fromkeys(("date", "date_quote", "service", "trigger", "cause"), "")
NOTHING |= {"cause_is_final": False, "signature": [], "steps": [], "people": []}


def with_model(home, key, file, options):
    with ScriptedModel() as server:

        def answer(request):
            name = f"{file}-{len(server.requests)}.json"
            if options.requests:
                options.requests.mkdir(parents=True, exist_ok=True)
                (options.requests / name).write_text(json.dumps(request.body, indent=1, ensure_ascii=False), "utf-8")
            return completion((options.replies / name).read_text("utf-8") if options.replies else NOTHING)

        server.script = [answer]
        os.environ.update(PRECEDENT_LLM_URL=server.url, PRECEDENT_LLM_MODELS="scripted")
        return api.incident.read_with_model(api.connect(home=home), [key])


def imported(me, upload, label):
    """A date that reads both ways is asked about, and the label answers."""
    try:
        api.import_file(me, "postmortems", upload)
    except Ambiguous:
        _, month, day = map(int, label["date"].split("-"))
        day_first = re.search(rf"\b0?{day}\D0?{month}\D\d{{4}}", upload.text())
        api.import_file(me, "postmortems", upload, api.ReadOptions(date_order="dmy" if day_first else "mdy"))
        yield "postmortems whose order of day and month was asked"


def labelled_step(text, quote, label):
    def likeness(step):
        return overlap(terms(plain(step["quote"])), terms(quote)) + overlap(terms(step["step"]), terms(text))

    return max((step for step in label["steps"] if likeness(step) >= 0.8), key=likeness, default=None)


def score_reading(past, label, tell):
    holds = len(terms(label["cause"] or "") & terms(past.cause)) >= len(terms(label["cause"] or "")) / 3
    for part, right in (("date", str(past.date) == label["date"]), ("cause", holds)):
        status = "to check" if part in past.to_check else "sure"
        outcome = f"{status} and {'right' if right else 'wrong'}" if getattr(past, part) else "not found"
        yield f"{part}s {outcome}"
        if part == "cause" or not right:
            print(f"{label['file']}\n  {part} {outcome}: {getattr(past, part)}\n  label: {label[part]}")
    yield from ["steps labelled"] * len(label["steps"])
    for action in past.actions:
        step = labelled_step(action.text, action.quote, label)
        outcome = "not labelled" if not step else "right" if step["result"] == action.result else "wrong"
        outcome = "with no result" if action.result == "unknown" and outcome != "right" else outcome
        yield f"steps {action.status.replace('_', ' ')}, {outcome}"
        tell(f"  step {action.status}, {outcome}: {action.text}: {action.result}; label: {step and step['result']}")


def score_alert(me, alert, keys, labels, tell):
    report = api.answer(me, api.incident.read(alert["text"]), model=False, save=False)
    assert report.memory.state == "on", report.memory.note
    shown, true = report.details["hypotheses"], keys.get(alert["repeats"])
    top, same = [one["key"] for one in shown[:3]], {one["key"] for one in shown if one["same_trigger"]}
    yield "repeats" if true else "first-time alerts"
    yield from ["repeats in the top three"] * (true in top) + ["repeats first"] * (true in top[:1])
    yield from ["right seen_before"] * (true in same) + ["wrong seen_before"] * bool(same - {true})
    if true and alert.get("quotes_line"):
        own = next((one for one in shown if one["key"] == true), {"matches": []})
        named = any(match.startswith("“") for match in own["matches"])
        found = "to confirm" if own.get("line_to_confirm") else "named" if named else "missed"
        yield f"repeats that quote a line, {'seen_before' if true in same else found}"
    for step in (step for step in report.details["steps"] if step["part"] == "do"):
        found = [labelled_step(step["text"], step["text"], labels[key]) for key in step["incidents"]]
        yield from ["failed steps under Do"] * any(one and one["result"] in ("no_effect", "worse") for one in found)
    if (true and true not in top[:1]) or same - {true}:
        tell(f"{report.verdict}, {top} for {true}: {alert['text']!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="print each step beside its label, and each miss")
    parser.add_argument("--requests", type=Path)
    parser.add_argument("--replies", type=Path)
    options = parser.parse_args()
    tell = print if options.verbose else lambda _text: None
    total = Counter({"wrong seen_before": 0, "failed steps under Do": 0})
    with fresh_home() as home:
        me = api.connect(home=home)
        me, keys, labels = replace(me, services=replace(me.services, model=None)), {}, {}
        for label in json.loads((options.folder / "labels.json").read_text("utf-8")):
            try:
                total.update(imported(me, api.Upload.of(options.folder / label["file"]), label))
            except api.BadInput as error:
                print(f"refused: {error}")
                keys[label["file"]] = label["file"]  # its repeats count as missed
                continue
            [key] = {record.key for record in api.incident.postmortems(me)} - labels.keys()
            keys[label["file"]], labels[key] = key, label
            tell(key)
            if options.requests or options.replies:
                tell(f"  {with_model(home, key, label['file'], options)}")
            total.update(["postmortems", *score_reading(api.incident.postmortem(me, key).body, label, tell)])
        if options.requests:
            return
        for alert in json.loads((options.folder / "alerts.json").read_text("utf-8")):
            total.update(score_alert(me, alert, keys, labels, tell))
    for name, count in sorted(total.items()):
        print(f"{name}: {count}")


if __name__ == "__main__":
    main()
