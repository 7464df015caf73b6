"""A report as SARIF 2.1.0, for code scanning and editors."""

from typing import Any
from urllib.parse import quote

from core.desks.code.details import LOGIC, CodeDetails, CodeFinding, findings_of
from core.desks.code.rules.report import doubts_of
from core.evidence.digests import digest
from core.evidence.export import withdrawal
from core.evidence.report import Report

_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
_MOST_RESULTS, _LONGEST_TEXT = 25_000, 1024  # what GitHub accepts in a run, and in a description
_SCORES = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0"}


def as_sarif(report: Report) -> dict[str, Any]:
    found = [*findings_of(report), *findings_of(report, "model_findings")]
    found, left_out, details = found[:_MOST_RESULTS], len(found) - _MOST_RESULTS, CodeDetails.of(report)
    rules = {finding.rule: _rule(finding) for finding in reversed(found)}
    warnings = [f"Not checked: {path}: {why}." for path, why in details.not_checked.items()]
    warnings += doubts_of(details.common_patterns, 0)
    warnings += [f"The {left_out:,} least severe findings are left out, as GitHub takes no more."] * (left_out > 0)
    warnings += [withdrawal(report)] if report.withdrawn else []
    gaps = [{"level": "warning", "message": {"text": text}} for text in warnings]
    run = {
        "tool": {"driver": {"name": "Precedent", "rules": list(rules.values())}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": gaps}],
        "results": [_result(finding, details.folder) for finding in found],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(finding: CodeFinding) -> dict[str, Any]:
    security = {"tags": ["security", f"external/cwe/cwe-{finding.cwe}"], "security-severity": _SCORES[finding.severity]}
    why = finding.why or finding.title
    advice = f"{why} If it is no flaw here, dismiss it in Precedent with a reason, and later scans leave it out."
    return {
        "id": finding.rule,
        "shortDescription": {"text": finding.title[:_LONGEST_TEXT]},
        "fullDescription": {"text": why[:_LONGEST_TEXT]},
        "help": {"text": advice},
        "defaultConfiguration": {"level": _LEVELS[finding.severity]},
        "properties": security if finding.cwe else {},
    }


def _location(path: str, first: int, last: int) -> dict[str, Any]:
    region = {"startLine": first, "endLine": max(first, last)}
    return {"physicalLocation": {"artifactLocation": {"uri": quote(path)}, "region": region}}


def _result(finding: CodeFinding, folder: str) -> dict[str, Any]:
    generated = finding.rule == LOGIC
    text = f"{finding.title}. {finding.detail}" + (
        f" Fixed before as {finding.precedent}." if finding.precedent else ""
    )
    result: dict[str, Any] = {
        "ruleId": finding.rule,
        "level": "note" if generated else _LEVELS[finding.severity],
        "message": {"text": text},
        "locations": [_location(folder + finding.path, finding.line, finding.end_line)],
        # GitHub follows an alert by the line hash. The id is made from the lines, and survives a move.
        "partialFingerprints": {
            "primaryLocationLineHash": f"{digest(folder + finding.id, 16)}:1",
            "precedent/v1": finding.id,
        },
        "properties": {
            "severity": finding.severity,
            "basis": "generated" if generated else "computed",
            "precedent": finding.precedent,
            "tools": finding.tools,
        },
    }
    if finding.fix:
        result["properties"]["fix"] = {"label": finding.fix.label, "note": finding.fix.note, "diff": finding.fix.diff}
    if len(finding.flow) > 1:
        steps = [
            {"location": _location(folder + step.path, step.line, step.line) | {"message": {"text": step.code.strip()}}}
            for step in finding.flow
        ]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return result
