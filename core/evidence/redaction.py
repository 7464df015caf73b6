"""Secrets are masked before text is put into memory or sent to a model."""

import re

MASK = "[redacted]"

_TOKENS = re.compile(
    r"""-----BEGIN[A-Z ]*PRIVATE\ KEY-----.*?(?:-----END[A-Z ]*PRIVATE\ KEY-----|\Z)
    | \b(?:AKIA|ASIA)[0-9A-Z]{16}\b
    | \b(?:gsk|gh[pousr]|github_pat|[sr]k_(?:live|test)|whsec|hf|npm)_[A-Za-z0-9_]{16,}
    | \b(?:sk|xox[abprs]|glpat)-(?=[\w-]*\d)[\w-]{16,}
    | \bAIza[\w-]{30,}
    | \beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}
    | hooks\.slack\.com/services/[\w/]+""",
    re.VERBOSE | re.DOTALL,
)
# The first group is kept, so that the reader still sees what was there.
_LABELLED = [
    re.compile(r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)"),
    re.compile(r"(\b(?:Bearer|Authorization: Basic)\s+)(?=[\w.~+/=-]*[\d=])[\w.~+/=-]{12,}"),
    re.compile(r"((?:password|passwd|passphrase|\bpwd)[\"']?\s?[:=]\s?[\"']?)[^\s\"']{4,}", re.IGNORECASE),
    # "Our secret: distribution" is prose. A key has a digit in it.
    re.compile(
        r"((?:secret|token|(?:api|access|private|secret)[ _-]?key)[\"']?\s?[:=]\s?[\"']?)"
        r"(?=[^\s\"']*\d)[^\s\"']{8,}",
        re.IGNORECASE,
    ),
]


def redact(text: str) -> str:
    text = _TOKENS.sub(MASK, text)
    for pattern in _LABELLED:
        text = pattern.sub(rf"\g<1>{MASK}", text)
    return text
