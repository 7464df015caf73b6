"""Learning from real repositories: the patterns' states, their findings, and the ordinary commits that are blocked.

python -m benchmarks.code_learning FOLDER [--list] [--no-gate] [--speed]

FOLDER holds git checkouts, each beside a NAME.json with the hashes of its "fixes" and its "ordinary" commits.
--speed times a full audit with 100 learned fixes of the first repository beside Bandit, on 100,000 lines of them all.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.code_applications import fill
from benchmarks.code_packages import timed
from benchmarks.common import fresh_home
from core import api


def learn(repository, commits):
    caller, left_out = api.connect(repository.name), []
    bugs = api.code.from_git(caller, repository, commits, say=left_out.append)
    states = Counter({bug.rule or bug.key: bug.state for bug in bugs}.values())
    print(f"{repository.name}: {len(commits)} commits, {len(left_out)} left out, {len(bugs)} fixes; {dict(states)}")
    report = api.answer(caller, api.code.read_paths([repository]), model=False, save=False)
    learned = [one for one in api.code.findings_of(report) if one.rule.startswith("learned:")]
    lines = report.details["lines"]
    print(f"  {len(learned)} learned findings in {lines:,} lines: {5000 * len(learned) / lines:.2f} in 5,000")
    for finding in learned if "--list" in sys.argv else ():
        print(f"    {finding.place} {finding.severity} {finding.title} {finding.detail}\n      {finding.code[:200]}")
    return caller


def check_out(clone, commit):
    """The commit on its parent, both without the large files that a partial copy of a repository lists and lacks."""

    def git(*arguments):
        command = ["git", "-C", clone, "-c", "user.name=Benchmark", "-c", "user.email=b@example.org", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def copy(of, *parent):
        git("read-tree", of)
        listed = (line.split("\t") for line in git("ls-tree", "-rl", of).splitlines())
        git("update-index", "--force-remove", "--", *(path for facts, path in listed if facts.endswith("BAD")))
        return git("commit-tree", git("write-tree"), *parent, "-m", "copy")

    git("reset", "-q", "--hard", copy(commit, "-p", copy(f"{commit}^")))
    git("clean", "-qfdx")


def gate(caller, repository, commits):
    """Each commit is audited against its parent, in a clone. Whether a block is false is for a reader to say."""
    blocked = near = 0
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", repository, clone], check=True)
        for commit in commits:
            check_out(clone, commit)
            report = api.answer(caller, api.code.read_paths([clone], base="HEAD^"), model=False, save=False)
            blocked += report.verdict == "block"
            near += bool(report.memory.nearest)
            for finding in api.code.findings_of(report):
                if finding.severity in ("high", "critical") or finding.rule.startswith("learned:"):
                    print(f"    {commit[:10]} {finding.severity} {finding.rule} {finding.place}: {finding.code[:200]}")
    print(f"  {blocked} of {len(commits)} ordinary commits blocked; {near} show a nearest fix")


def speed(caller, repository):
    """As commands, start-up included. Bandit reads only Python, so both are given the Python files alone."""
    more = [one.commit for one in api.code.candidates(repository, limit=400)]
    while more and len(api.records(caller, "fixes")) < 100:
        api.code.from_git(caller, repository, more[:20])
        more = more[20:]
    api.index(caller)
    with tempfile.TemporaryDirectory() as folder:
        lines, _ = fill(Path(folder), sorted(path.parent for path in repository.parent.glob("*/.git")))
        ours = timed(
            "-c", "from core.cli import main; main()", "code", folder, "--json", "--workspace", caller.workspace
        )
        theirs = timed("-m", "bandit", "-q", "-r", "-f", "json", folder)
    fixes = len(api.records(caller, "fixes"))
    print(
        f"  {fixes} fixes, {lines:,} lines, CPU: {ours[1]:.1f} s, Bandit {theirs[1]:.1f} s, {ours[1] / theirs[1]:.2f}"
    )


def main():
    with fresh_home() as home:
        os.environ["PRECEDENT_HOME"] = str(home)
        for number, labels in enumerate(sorted(Path(sys.argv[1]).glob("*.json"))):
            repository, commits = labels.with_suffix("").resolve(), json.loads(labels.read_text("utf-8"))
            caller = learn(repository, commits["fixes"])
            if "--no-gate" not in sys.argv:
                gate(caller, repository, commits["ordinary"])
            if "--speed" in sys.argv and not number:
                speed(caller, repository)


if __name__ == "__main__":
    main()
