"""The kinds of flaw that the audit knows by name. Two tools that report one kind at one place found one flaw."""

from dataclasses import dataclass

from core.desks.code.case import Severity

SEVERITIES: tuple[Severity, ...] = ("low", "medium", "high", "critical")
SQL, SHELL, PATH, EVAL = "sql-injection", "shell-injection", "path-traversal", "code-injection"
EMPTY, SECRET, XSS, SSRF, TEMPLATE = "empty-division", "hardcoded-secret", "xss", "ssrf", "template-injection"
SYNTAX, MUTABLE, LOADER = "syntax-error", "mutable-default", "unsafe-deserialization"
REDIRECT, UNVERIFIED, XML, LDAP = "open-redirect", "unverified-signature", "xml-entities", "ldap-injection"


@dataclass(frozen=True)
class Weakness:
    name: str
    cwes: tuple[int, ...]  # the first is ours, and the rest are what other tools call it
    severity: Severity
    title: str
    why: str
    ruff: str = ""  # its codes there

    @property
    def cwe(self) -> int | None:
        return self.cwes[0] if self.cwes else None


def rank(severity: Severity) -> int:
    return SEVERITIES.index(severity)


def unproven(severity: Severity) -> Severity:
    """What rests on a name or on the look of one line does not block."""
    return min(severity, "medium", key=rank)


_ALL = [
    Weakness(SQL, (89, 564, 943), "high", "SQL injection",
             "Whoever controls the value can read or change anything that this connection can.", "S608 S610 S611"),
    Weakness(SHELL, (78, 77, 88), "high", "Shell injection",
             "A value with a semicolon in it runs commands of its own.", "S601 S602 S604 S605"),
    Weakness(PATH, (22, 23, 36, 73), "high", "Path traversal",
             "A name with ../ in it, or an absolute one, reaches files outside the folder.", "S202"),
    Weakness(EVAL, (95, 94), "high", "Code injection", "The text is run as code, with this program's rights.",
             "S102 S307"),
    Weakness(TEMPLATE, (1336,), "high", "Template injection", "A template can call into the program that renders it."),
    Weakness(LDAP, (90,), "high", "LDAP injection",
             "A value with * or a bracket in it changes which entries the search finds."),
    Weakness(SSRF, (918,), "medium", "Request to an address that the caller chooses",
             "The server can be made to fetch from its own network."),
    Weakness(REDIRECT, (601,), "medium", "Redirect to an address that the caller chooses",
             "A link to this site can be made to land on someone else's."),
    Weakness(XSS, (79, 80), "medium", "Cross-site scripting",
             "Text that is not escaped can run as script in another person's browser.", "S308 S701 S702 S704"),
    Weakness(EMPTY, (369,), "medium", "Division by a length that may be zero",
             "An empty input raises ZeroDivisionError."),
    Weakness(SECRET, (798, 259, 321), "high", "Secret in the source",
             "Everyone who can read the code or its history has it, so replace the secret as well as moving it."),
    Weakness(LOADER, (502,), "high", "Unsafe loader", "Loading crafted data runs code.", "S301 S302 S506"),
    Weakness("tls-unverified", (295,), "high", "The other side's identity is not checked",
             "Anyone on the network path can pose as the server.", "S323 S501 S507"),
    Weakness(UNVERIFIED, (347,), "medium", "A signature is not checked", "Anyone can write such a token."),
    Weakness("debug-mode", (489, 215), "high", "Debug mode is on",
             "The debugger gives a console to anyone who reaches it.", "S201"),
    Weakness("weak-hash", (327, 328, 916), "medium", "Weak hash",
             "MD5 and SHA-1 can be forged, and are quick to guess passwords against.", "S303 S324"),
    Weakness("weak-cipher", (327, 326), "medium", "Weak encryption", "It can be broken with ordinary equipment.",
             "S304 S305 S502 S503 S505"),
    Weakness("weak-random", (330, 338), "medium", "Guessable secret",
             "The random module is predictable; the secrets module is not.", "S311"),
    Weakness("cleartext", (319,), "medium", "Unencrypted protocol", "Passwords cross the network in the clear.",
             "S312 S321"),
    Weakness(XML, (611, 776), "low", "XML parsed without limits",
             "A crafted document can exhaust memory or, with some parsers, read files.",
             "S313 S314 S315 S316 S317 S318 S319"),
    Weakness("temporary-file", (377,), "medium", "Predictable temporary file",
             "Another user can put a file or a link there first.", "S108 S306"),
    Weakness("open-permissions", (732,), "medium", "Loose file permissions", "Others can change the file.", "S103"),
    Weakness("no-timeout", (400, 1088), "low", "Request with no timeout",
             "A server that never answers hangs this program.", "S113"),
    Weakness("swallowed-error", (390, 703, 396), "low", "Every error is swallowed",
             "A failure here leaves no trace.", "S110 S112 B012"),
    Weakness(MUTABLE, (665,), "medium", "Mutable default",
             "One object is shared by every call, so one call's data shows up in the next.", "B006"),
    Weakness("late-binding", (), "medium", "A function uses the loop's variable",
             "Called after the loop, it sees only the last value.", "B023"),
    Weakness("identity-comparison", (597, 480), "medium", "A literal is compared with is",
             "Equal values need not be one object, so the test fails unpredictably.", "F632"),
    Weakness("undefined-name", (457,), "medium", "Undefined name", "The line raises NameError when it is reached.",
             "F821 F823"),
    Weakness("bad-format", (628,), "medium", "A format does not fit its values", "The line fails when it is reached.",
             "F501 F502 F503 F505 F506 F507 F508 F509 F521 F524 F525 PLE1205 PLE1206 PLE1300 PLE1307"),
    Weakness("always-true", (571,), "medium", "A test that is always true", "It checks nothing.", "F631 F634 PLW0129"),
    Weakness("no-effect", (1164,), "medium", "Code with no effect", "It does not do what it appears to.",
             "B002 B003 B015 B025 B029 B035 F601 PLW0133 PLW0177 PLW0711 PLW2101"),
    Weakness("blocking-call", (), "low", "Blocking call in async code", "Every other task waits for it.",
             "ASYNC210 ASYNC212 ASYNC251"),
    Weakness("shared-value", (665,), "medium", "One object where several were meant",
             "A change through one name shows through the others.", "RUF024 B039"),
    Weakness("runtime-error", (), "medium", "An error that is certain", "The line fails when it is reached.",
             "B016 B030 F622 F633 F701 F702 F706 F707 F901 PLE0101 PLE0117 PLE0118 PLE0643 PLE1132 PLW1501 RUF016"),
    Weakness("misleading-call", (), "low", "A call that does something else than it seems to",
             "It gives a wrong result on some inputs.", "B005 B031"),
    Weakness("hidden-characters", (1007,), "high", "Invisible direction marks",
             "The code that a reviewer sees is not the code that runs.", "PLE2502"),
    Weakness(SYNTAX, (), "high", "Syntax error", "The file cannot be run, and most checks cannot read it."),
]  # fmt: skip
WEAKNESSES = {weakness.name: weakness for weakness in _ALL}
BY_RUFF_CODE = {code: weakness for weakness in _ALL for code in weakness.ruff.split()}


def by_cwe(cwe: int | None) -> list[str]:
    return [weakness.name for weakness in _ALL if cwe in weakness.cwes]
