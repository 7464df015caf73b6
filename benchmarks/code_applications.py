"""The audit on real applications: the high findings of each, to be judged, and its time beside Bandit's.

python -m benchmarks.code_applications FOLDER [--all] [--no-speed]

FOLDER holds git checkouts, which are read and never run or changed. `--all` lists the lower findings too.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.code_packages import timed
from benchmarks.common import fresh_home
from core import api

LINES, CHANGED = 100_000, 20


def findings(repository, everything):
    report = api.answer(api.connect(), api.code.read_paths([repository]), memory=False, model=False, save=False)
    found = api.code.findings_of(report)
    print(f"== {repository.name}: {report.details['lines']:,} lines,", dict(Counter(one.severity for one in found)))
    print("skipped:", ", ".join(report.details.get("skipped", [])))
    for finding in found:
        if everything or finding.severity in ("high", "critical"):
            print(f"\n{finding.place} {finding.severity} {finding.rule}: {finding.detail}")
            print("\n".join(f"  {step.place}: {step.code.strip()}" for step in finding.flow) or finding.code)


def fill(folder, repositories):
    """The applications' Python is copied into one folder, again and again until that is large enough."""
    lines, files = 0, []
    while lines < LINES:
        for repository in repositories:
            top = folder / f"{repository.name}-{lines}"
            for source in sorted(repository.rglob("*.py")):
                if lines < LINES:
                    files.append(copy := top / source.relative_to(repository))
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(source, copy)
                    lines += copy.read_bytes().count(b"\n")
    return lines, files


def speed(repositories):
    with tempfile.TemporaryDirectory() as name:
        lines, files = fill(Path(name), repositories)
        git = ["git", "-C", name, "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
        for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Base"]):
            subprocess.run([*git, *command], check=True)
        files = [file for file in files if b"    return " in file.read_bytes()]
        for file in files[:: len(files) // CHANGED][:CHANGED]:
            file.write_bytes(file.read_bytes().replace(b"    return ", b"    return  ", 1))
        audit = "-c", "from core.cli import main; main()", "code", name, "--json", "--no-memory"
        bandit = timed("-m", "bandit", "-q", "-r", "-f", "json", name)[1]
        for what, ours in ((f"{CHANGED} changed files", timed(*audit, "--base", "HEAD")), ("all", timed(*audit))):
            print(f"{what} of {lines:,} lines: {ours[1]:.1f} s of CPU, Bandit {bandit:.1f} s, {ours[1] / bandit:.2f}")


def main():
    repositories = sorted(path.parent for path in Path(sys.argv[1]).glob("*/.git"))
    if not repositories:
        sys.exit(f"{sys.argv[1]} holds no git checkout.")
    with fresh_home() as home:
        os.environ["PRECEDENT_HOME"] = str(home)
        for repository in repositories:
            findings(repository, "--all" in sys.argv)
        if "--no-speed" not in sys.argv:
            speed(repositories)


if __name__ == "__main__":
    main()
