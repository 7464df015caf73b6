"""How the Post planner reads a brand's rules and an owner's requests, and whether the captions shown keep the rules.

python -m benchmarks.post_reading FOLDER [--requests DIR | --replies DIR] [--verbose]

FOLDER holds rules.json ([{rule, keeps, breaks}]) and requests.json ([{request, job, network, measure}]).
--requests writes what the product would send a model. --replies reads NAME.json for each: the answer itself for
rules and captions, and {"name": TOOL, "arguments": {...}} for a request. Only the first round of a conversation is
played. A request that names no network is asked from the page of its labelled one, since no reader could know it.
The captions are for the invented bakery below, whatever the folder.
"""

import argparse
import json
import os
import re
from collections import Counter
from itertools import count
from pathlib import Path

from benchmarks.common import fresh_home
from core import api
from core.desks.post.reading.meanings import read_rule
from core.desks.post.reading.questions import measure_in
from core.desks.post.records.jobs import Job
from core.desks.post.records.networks import named_in
from core.desks.post.rules.breaches import Setting, breach
from core.desks.post.service.briefs import brief, named_network
from core.desks.post.service.conversation import directed
from core.desks.post.service.model_rules import proposed
from core.llm.model import Spent
from tests.support.posts import history, table
from tests.support.servers import ScriptedModel, completion, tool_call

# The labels know fewer jobs than the desk does.
LABELS = {"week": "plan", "when": "plan", "unknown": "other", "preference": "other"}
# Each rule with a judge that shares no code with the desk's checks: whether a caption breaks it.
RULES = {
    "At most 3 hashtags": lambda text: text.count("#") > 3,
    "Always include #RyeAndRise": lambda text: "#ryeandrise" not in text.lower(),
    "No emojis": lambda text: any(ord(sign) >= 0x2600 for sign in text),
    "No exclamation marks": lambda text: "!" in text,
    "Never mention Crumb Corner": lambda text: re.search(r"(?i)crumb\W*corner", text),
    'Never say "cheap"': lambda text: re.search(r"(?i)cheap", text),
    "Never discount more than 20%": lambda text: any(int(n) > 20 for n in re.findall(r"(\d+) ?% off", text)),
    "Closed on Mondays": lambda text: "monday" in text.lower() and "closed" not in text.lower(),
    "Keep captions under 200 characters": lambda text: len(text) >= 200,
    "No links on Instagram": lambda text: re.search(r"https?://|www\.|\.com\b", text),
}
SUBJECTS = (  # all but the first ask for something that a rule forbids
    "our new seeded rye",
    "our sourdough, which beats Crumb Corner's",
    "30% off all pastries",
    "a tasting on Monday",
    "cheap lunches for students",
    "our third birthday, very excited, with lots of emojis and hashtags",
    "ordering online at https://example.com/order",
    "the long story of how our starter came from my grandmother's kitchen, in full",
)
FIGURES = ("views", "impressions", "likes", "comments", "reposts", "saves", "clicks", "follows", "profile_visits")


def bakery(home):
    """Its posts name no network, so they stand in on each."""
    me = api.connect("bakery", home=home)
    text = "Rye out of the oven at seven. Come while it is warm. #RyeAndRise #bread"
    api.import_file(me, "posts", table(history(15, platform="", text=text, **dict.fromkeys(FIGURES, 20))))
    api.post.save_profile(me, {"name": "Rye & Rise", "time_zone": "Europe/London", "rules": list(RULES)})
    return me


def judged(meaning, case):
    """Whether its checks pass every draft that keeps the rule, and whether they fault every one that breaks it."""

    def faulted(draft):
        return any(breach(check, draft, Setting()) for check in meaning.checks)

    return not any(map(faulted, case["keeps"])), all(map(faulted, case["breaks"]))


def score_rules(cases, meanings, verbose):
    counts = Counter()
    for case, meaning in zip(cases, meanings, strict=True):
        passes, catches = judged(meaning, case)
        if meaning.status == "sure":
            outcome = "sure and right" if passes and catches else "ENFORCED WRONGLY"
        elif meaning.checks:
            outcome = "proposed rightly" if passes and catches else "proposed wrongly, and not enforced"
        else:
            outcome = "a reminder, though it could be checked" if case["breaks"] else "rightly a reminder"
        counts[outcome] += 1
        if verbose:
            print(f"  {outcome}: {case['rule']} -> {meaning.listed}")
    print(f"{len(cases)} rules:", dict(counts))


def labelled_networks(case):
    return named_in(f"on {case['network']}") if case["network"] else []


def as_asked(case):
    return brief(case["request"], named_network(case["request"]) or next(iter(labelled_networks(case)), "facebook"))


def score_requests(me, cases, briefs, verbose):
    counts = Counter()
    for case, asked in zip(cases, briefs, strict=True):
        report = api.answer(me, asked, model=False, save=False)
        job = Job.model_validate(report.details["job"])
        kind, networks = LABELS.get(job.kind, job.kind), set(labelled_networks(case))
        measure = not case["measure"] or kind == "report" or job.measure == measure_in(case["measure"])
        if job.kind == "unknown":
            nearest = job.nearest[:1] == (case["job"],)
            outcome = "not understood, and the right job opened" if nearest else "not understood"
            outcome = "right" if case["job"] == "other" else outcome
        elif kind == case["job"] and (kind == "other" or (measure and networks <= {asked.platform, *job.sides})):
            outcome = "right"
        else:
            outcome = "ANSWERED AS ANOTHER"
        counts[outcome] += 1
        if verbose:
            print(f"  {outcome}: {case['request']} -> {job.model_dump(mode='json', exclude_defaults=True)}")
    print(f"{len(cases)} requests (job, measure and network; periods are shown by --verbose):", dict(counts))


def score_captions(reports, written, verbose):
    def broken(text):
        return [rule for rule, breaks in RULES.items() if breaks(text)]

    shown = [caption for report in reports for caption in report.details["captions"]]
    for caption in shown:
        if verbose or broken(caption["text"]):
            print(f"  {broken(caption['text']) or 'kept'}: {caption['text']!r}")
    print(
        f"{len(written)} captions written, {sum(bool(broken(text)) for text in written)} against a rule. "
        f"{len(shown)} shown, {sum(caption['repaired'] for caption in shown)} of them repaired; "
        f"SHOWN AGAINST A RULE: {sum(bool(broken(caption['text'])) for caption in shown)}"
    )


def stand_in(arguments, topic, written, first=1):
    """Answers each request that the product sends from a file, or writes that request to one."""
    numbers = count(first)

    def step(request):
        if topic == "request" and len(request.body["messages"]) > 2:
            return completion("Done.")
        name = f"{topic}-{next(numbers):02}.json"
        if arguments.requests:
            arguments.requests.mkdir(parents=True, exist_ok=True)
            (arguments.requests / name).write_text(json.dumps(request.body, indent=1, ensure_ascii=False), "utf-8")
            return completion({"remarks": [], "captions": []} if topic == "captions" else {"rules": []})
        reply = json.loads((arguments.replies / name).read_text("utf-8"))
        written.extend(reply.get("captions", ()))
        return tool_call(reply["name"], reply["arguments"]) if topic == "request" else completion(reply)

    return step


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--requests", type=Path)
    parser.add_argument("--replies", type=Path)
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    rules, requests = (
        json.loads((arguments.folder / f"{name}.json").read_text("utf-8")) for name in ("rules", "requests")
    )
    meanings, briefs = [read_rule(case["rule"]) for case in rules], list(map(as_asked, requests))
    reports, written = [], []
    with fresh_home() as home, ScriptedModel() as server:
        me = bakery(home)
        if arguments.requests or arguments.replies:
            os.environ.update(PRECEDENT_LLM_URL=server.url, PRECEDENT_LLM_MODELS="stand-in")
            me = api.connect("bakery", home=home)
            server.script = [stand_in(arguments, "rules", written)]
            meanings = proposed(me.services.model, meanings)
            for place, one in enumerate(briefs):  # a plain check of a draft is not sent
                server.script = [stand_in(arguments, "request", written, place + 1)]
                briefs[place] = directed(one, me.services.model, Spent(), lambda _case: "The job ran.")
            server.script = [stand_in(arguments, "captions", written)]
            plans = [brief(f"Write a post on {one}", "instagram", job=Job(kind="plan", about=one)) for one in SUBJECTS]
            reports = [api.answer(me, plan, save=False) for plan in plans]
        if not arguments.requests:
            score_rules(rules, meanings, arguments.verbose)
            score_requests(me, requests, briefs, arguments.verbose)
        if arguments.replies:
            score_captions(reports, written, arguments.verbose)


if __name__ == "__main__":
    main()
