"""Recall and false alarms on flawed and safe pairs, beside Bandit and plain ruff.

A tool finds a flaw if it reports anything of the pair's family in the flawed half, and raises a false alarm if it
does so in the safe half. Notices that a module is imported, or that a program is started at all, count for neither.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from core import api

PAIRS = Path(__file__).with_name("data") / "code_pairs.txt"
MODULES = (
    "ast asyncio base64 hashlib html jinja2 json marshal os pickle random re requests secrets shlex ssl subprocess "
    "sys tarfile tempfile yaml"
)
NAMES = {
    "request": "flask", "send_file": "flask", "Flask": "flask", "Path": "pathlib", "text": "sqlalchemy",
    "secure_filename": "werkzeug.utils", "app": "web",
}  # fmt: skip
# For each family: our rules, then the numbers that Bandit (B) and ruff (S) share, then ruff's other codes.
FAMILIES = {
    "sql": "sql-injection 608 610 611",
    "shell": "shell-injection 601 602 604 605",
    "path": "path-traversal 202",
    "eval": "code-injection 102 307",
    "empty": "empty-division",
    "secret": "hardcoded-secret 105 106 107",
    "loader": "unsafe-deserialization 301 302 506",
    "mutable": "mutable-default ruff:B006",
    "tls": "tls-unverified 323 501",
    "hash": "weak-hash 303 324",
    "random": "weak-random 311",
    "temp": "temporary-file 108 306",
    "debug": "debug-mode 201",
    "timeout": "no-timeout 113",
    "xss": "xss 701 702 703 704",
    "ssrf": "ssrf 310",
    "bug": "late-binding identity-comparison always-true no-effect undefined-name runtime-error "
    "ruff:B023 ruff:F632 ruff:F631 ruff:PLW0133 ruff:F821",
}


def pairs():
    """Each pair's family, its name and its two halves."""
    for block in PAIRS.read_text(encoding="utf-8").split("\n=== ")[1:]:
        heading, _, code = block.partition("\n")
        yield (*heading.split(), *(_with_imports(half) for half in code.split("\n--- safe\n")))


def _with_imports(code):
    lines = [f"import {name}" for name in MODULES.split() if re.search(rf"(?<![\w.]){name}\.", code)]
    lines += [
        f"from {module} import {name}" for name, module in NAMES.items() if re.search(rf"(?<![\w./\"]){name}[.(]", code)
    ]
    return "\n".join([*lines, code.rstrip(), ""])


def ours(folder):
    with tempfile.TemporaryDirectory() as home:
        report = api.answer(api.connect(home=home), api.code.read_paths([folder]), memory=False, model=False)
        api.disconnect()
    return [(finding["path"], finding["rule"]) for finding in report.details["findings"]]


def blocking():
    """For each family, how many flawed halves block when each is submitted alone."""
    with tempfile.TemporaryDirectory() as home:
        caller = api.connect(home=home)
        cases = [(family, api.code.read([api.Upload("app.py", flawed.encode())])) for family, _, flawed, _ in pairs()]
        verdicts = [(family, api.answer(caller, case, memory=False, model=False).verdict) for family, case in cases]
        api.disconnect()
    return Counter(family for family, verdict in verdicts if verdict == "block")


def bandit(folder):
    found = _json([sys.executable, "-m", "bandit", "-q", "-r", "-f", "json", folder])["results"]
    return [(result["filename"], result["test_id"][1:]) for result in found]


def ruff(folder):
    options = ["--isolated", "--no-cache", "--select=S,B,F,PLE,PLW", "--output-format=json"]
    found = _json([sys.executable, "-m", "ruff", "check", *options, folder])
    return [(one["filename"], one["code"][1:] if one["code"][0] == "S" else f"ruff:{one['code']}") for one in found]


def _json(command):
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def score(tools):
    """For each tool, the pairs whose flaw it found and those in whose safe half it raised a false alarm."""
    scores = {}
    with tempfile.TemporaryDirectory() as folder:
        for family, name, *halves in pairs():
            for half, code in zip(("flawed", "safe"), halves, strict=True):
                Path(folder, f"{family}.{name}.{half}.py").write_text(code, encoding="utf-8")
        for tool in tools:
            hits = defaultdict(set)
            for path, rule in tool(Path(folder)):
                family, name, half, _ = Path(path).name.split(".")
                if rule in FAMILIES[family].split():
                    hits[half].add((family, name))
            scores[tool.__name__] = hits["flawed"], hits["safe"]
    return scores


def main():
    every = [pair[:2] for pair in pairs()]
    scores = score([ours, bandit, ruff])
    print(f"{'family':10}{'pairs':>6}" + "".join(f"{name + ' found/false':>22}" for name in scores))
    for family, count in [*Counter(family for family, _ in every).items(), ("all", len(every))]:
        cells = [
            "/".join(str(sum(family in ("all", hit[0]) for hit in hits)) for hits in both) for both in scores.values()
        ]
        print(f"{family:10}{count:>6}" + "".join(f"{cell:>22}" for cell in cells))
    found, alarms = scores["ours"]
    print("Missed:", ", ".join(" ".join(pair) for pair in every if pair not in found))
    print("Blocked:", ", ".join(f"{family} {count}" for family, count in blocking().items()))
    print("False alarms:", ", ".join(map(" ".join, sorted(alarms))))


if __name__ == "__main__":
    main()
