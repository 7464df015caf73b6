"""What a secret looks like: by its own form, by the place that it stands in, or by the name that it is given.

In each pattern the group `secret` is what goes. The rest stays, so that the reader still sees what was there.
"""

import re
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Form:
    hints: tuple[str, ...]  # in lower case. A text with none of them is not searched, which is many times quicker
    source: str

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source, re.IGNORECASE | re.VERBOSE)


PASSWORD = r"(?:pass(?:word|wd|phrase|wort)|kennwort|\bpwd?|[_.-](?:pass|pwd?))"
KEY = r"""(?:secret|token|credentials?|secret_key_base|\bsig|-signature
    |(?:api|app|application|access|auth|private|secret|account|client|consumer|master|shared|subscription|signing
        |encryption|license|routing|integration|hmac|jwt)[ _.-]?key)"""
CARD = r"(?:card(?:[ _-]?(?:number|num|no))?|\bpan|\bcc)"
# "Our secret: distribution" is prose, and "per token: $0.00002" a price. A key has a digit, or is one long word.
_KEY_CHARACTER = r"""(?:(?!&[\w;]{1,40}=|</|\\["'])[^\s"'])"""
KEY_VALUE = rf"""(?![$€£₹]\d|\d[\d,]*\.\d+(?![\w.]*[a-z]{{2}}))
    (?:(?={_KEY_CHARACTER}{{0,500}}?\d){_KEY_CHARACTER}{{8,}}|[a-z+/-]{{20,}}(?![\w(.\[]))"""
# What a log or a form says about a password, in the place of one.
NO_PASSWORD = r"(?:yes|no|none|null|true|false|required|optional|expired|\*+|https?://\S+)[.,;)]*(?![^\s\"'<])"

_PASSWORD_HINTS = ("pass", "pw", "kennwort")
_KEY_HINTS = ("secret", "token", "credential", "key", "sig=", "sig:", 'sig"', "sig ", "-signature", "sess")
_NAME_HINTS = (*_PASSWORD_HINTS, *_KEY_HINTS)
_KEY = rf"(?:{KEY}|session[_-]?id|sessid)"
_NAME = rf"(?:{PASSWORD}|{_KEY})"
_QUOTE = r"""\\?["']?"""  # also inside JSON that is itself inside a string
_GAP = r"[ \t]{0,80}+"
IS = rf"{_QUOTE}[\]*]{{0,2}}{_GAP}(?:=>|:=|\?=|[:=](?!=))(?:\*\*(?=\ ))?{_GAP}"
_QUOTED = r"""\\?(?P<quote>["'`])(?P<secret>(?:(?!\\?(?P=quote)).){4,200})(?=\\?(?P=quote))"""
_ARGUMENT = r"""(?P<quote>["'])?(?P<secret>(?(quote)(?:(?!(?P=quote)).){1,200}|(?![-$])[^\s"'`]+))"""
_LATER = r"(?:[^\n|;&]|\\\n){0,300}?"  # in the same command
_NOT_A_PORT = r"(?![\d.]+:\d)"
_ELEMENT = r"(?:<!\[CDATA\[)?\s{0,80}+"
_NO_SIGN = r"(?::\ *\n\s{0,80}|\ (?:is|was|to):?\ +|[ \t]{1,80}+)"
_NEXT_VALUE = rf"""["']?,?\s{{1,80}}+["']?value{IS}["']?"""


def _option(programs: str, option: str) -> Form:
    """A short option is a password only to the programs that take it for one."""
    hints = tuple(name.split()[0] for name in programs.split(","))
    names = "|".join(name.replace(" ", r"\ ") for name in programs.split(","))
    return Form(hints, rf"(?-i:\b(?:{names})(?![A-Z]){_LATER}\s{option}){_NOT_A_PORT}{_ARGUMENT}")


BY_FORM = (
    Form(("private key",), r"""(?s:(?P<secret>-----BEGIN[A-Z ]*PRIVATE\ KEY(?:\ BLOCK)?-----.*?
        (?:-----END[A-Z ]*PRIVATE\ KEY(?:\ BLOCK)?-----|\Z)))"""),
    Form(("sk_", "rk_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat", "whsec_", "hf_", "npm_", "glsa_",
        "glc_", "sntry", "shpat_", "shpss_", "dop_v1"),
        r"""(?-i:\b(?P<secret>(?:gsk|gh[pousr]|github_pat|[sr]k_(?:live|test)|whsec|hf|npm|glsa|glc
        |sntry[su]|shp(?:at|ss)|dop_v1)_[A-Za-z0-9_]{16,}))"""),
    Form(("sk-", "xox", "xapp-", "glpat-", "pypi-", "sq0csp-"),
        r"(?-i:\b(?P<secret>(?:sk|xox[abeprs]|xapp|glpat|pypi|sq0csp)-(?=[\w-]*\d)[\w-]{16,}))"),
    Form(("akia", "asia"), r"(?-i:\b(?P<secret>(?:AKIA|ASIA)[0-9A-Z]{16})\b)"),
    Form(("aiza", "ya29.", "hvs.", "hvb."), r"(?-i:\b(?P<secret>(?:AIza|ya29\.|hv[sb]\.)[\w-]{24,}))"),
    Form(("sg.", "eyj"), r"(?-i:\b(?P<secret>SG\.[\w-]{16,}\.[\w-]{16,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}))"),
    Form((":aa", "-us"), r"(?-i:(?<!\d)(?P<secret>\d{8,10}:AA[\w-]{33}|\b[0-9a-f]{32}-us\d{1,2}\b))"),
    Form(("hooks", "webhookb2"), r"""(?P<secret>hooks\.slack\.com/services/[\w/]+
        |discord(?:app)?\.com/api/webhooks/[\w/-]+|webhook\.office\.com/webhookb2/[\w/@-]+)"""),
)  # fmt: skip

# These hold in source code too, where they stand inside a string.
BY_PLACE = (
    Form(("://",), r"://[^\s:/@]{0,100}:(?P<secret>[^\s/]{1,200})(?=@)"),
    Form(("://",), r"://(?P<secret>[0-9a-f]{32,})(?=@)"),
    Form(("@tcp(",), r"\b[\w.-]{1,60}:(?P<secret>[^\s:/]{1,200})(?=@tcp\()"),
    Form(("sqlplus", "jdbc:oracle"),
        r"(?:sqlplus(?:\ +-\w+)*\ +|jdbc:oracle:\w+:)\w{1,60}/(?P<secret>[^\s@]{1,200})"),
    # In an address a bare `key` is one, unless it reads as a ticket's or a record's name. A short `code` is a coupon.
    Form(("key=", "auth=", "pass=", "jwt=", "signature=", "sid="), r"""
        (?:[?&]|&amp;)(?:key|auth|pass|jwt|signature|sid)=(?![a-z]+-\d+(?![\w-]))(?P<secret>[\w%+/=.~-]{6,})"""),
    Form(("code=",), r"(?:[?&]|&amp;)code=(?P<secret>[\w%+/=.~-]{24,})"),
    Form(_NAME_HINTS, rf"(?:[?&]|&amp;)[\w.-]{{0,40}}?{_NAME}=(?P<secret>[\w%+/=.~!*@-]{{4,}})"),
    _option("mysql,mariadb,7z,unrar", r"-p"),
    _option("sshpass", r"(?<=sshpass\s)-p\ *"),
    _option("mongo,docker login,podman login,az login,oc login,registry login,cqlsh", r"-p\ +"),
    _option("redis-cli,valkey-cli", r"-a\ +"),
    _option("sqlcmd,bcp ,mosquitto_,ipmitool,zip ", r"-P\ *"),
    _option("ldap", r"-w\ +"),
    _option("curl", r"""(?:-u\ *|--user[ =]+)["']?[^\s:]{1,100}:"""),
    _option("smbclient", r"""-U\ *["']?[^\s%]{1,100}%"""),
    _option("openssl", r"pass:"),
    _option("htpasswd", r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4}\ +\S+\ +\S+\ +"),
    Form(_NAME_HINTS, rf"""(?<!\S)--?[\w-]{{0,40}}?(?<!no-)(?<!ask-)
        (?:password|passwd|passphrase|(?<=-)pass|storepass|keypass|token|secret|(?:api|access|secret)-?key)
        \ +(?=\S{{4}})(?!pass:){_ARGUMENT}"""),
    Form(("identified", "password"), r"""\b(?:identified(?:\ with\ \w+)?\ by|(?:with|login|encrypted)\ password)\ +
        (?P<quote>["'])(?P<secret>[^"'\n]{1,200})(?P=quote)"""),
    Form(_PASSWORD_HINTS, rf"""(?:<[\w:.-]{{0,60}}?(?:{PASSWORD}|\bpass)(?:\s[^<>]{{0,200}})?|{PASSWORD}["'])(?<!/)>
        (?:\s{{0,80}}+<value>)?{_ELEMENT}(?!{NO_PASSWORD})(?P<secret>[^<>\n]{{1,200}}?)\s{{0,80}}
        (?:\]\]>)?</(?!label|a>)"""),
    Form(_KEY_HINTS, rf"""(?:<[\w:.-]{{0,60}}?{_KEY}(?:\s[^<>]{{0,200}})?|{_KEY}["'])>
        (?:\s{{0,80}}+<value>)?{_ELEMENT}(?P<secret>[\w%+/=.~:!@$*-]{{6,}})\s{{0,80}}(?:\]\]>)?</"""),
)  # fmt: skip

# In source code these would take an expression for a value, so the Code audit judges assignments by itself.
BY_NAME = (
    Form(("bearer",), r"(?-i:\bBearer)\s+(?=[\w.~+/=-]*[\d=])(?P<secret>[\w.~+/=-]{12,})"),
    Form(("authoriz",), rf"""\bauthorization{IS}\[?{_QUOTE}(?:bearer|basic|token|api-?key)\s+
        (?P<secret>[\w.~+/=-]{{6,}})"""),
    Form(("auth",), rf"(?:\b|_)auth(?:orization)?{IS}{_QUOTE}(?=[\w.~+/=-]*\d)(?P<secret>[\w.~+/=-]{{20,}})"),
    Form(("cookie",), rf"""\bcookie{IS}{_QUOTE}
        (?P<secret>[\w.-]{{1,80}}=[^\s"';]+(?:;\ ?[\w.-]{{1,80}}=[^\s"';]+)*)"""),
    Form(_PASSWORD_HINTS, rf"{PASSWORD}{IS}{_QUOTED}"),
    # "Forgot your password: ask at the desk" is a sentence.
    Form(_PASSWORD_HINTS, rf"""(?!(?:(?<=your\ )|(?<=forgot\ ))password:\ [a-z]+\ [a-z])
        {PASSWORD}{IS}{_QUOTE}(?!{NO_PASSWORD})(?P<secret>(?:(?!</|\\["'])[^\s"'`]){{4,}})"""),
    Form(("pass",), r"\bpass\ {0,80}=\ {0,80}[\"']?(?=\S{0,200}?[a-z])(?P<secret>[^\s\"']{6,})"),
    Form(_KEY_HINTS, rf"{_KEY}{IS}{_QUOTE}(?P<secret>{KEY_VALUE})"),
    # A name made of several words is a setting's, so what follows is its key, unless it is an error's code or words.
    Form(_KEY_HINTS, rf"""(?:[_.-]secret|api_?key|(?:secret|access|private)_key|(?:api|auth|access)_token)
        {IS}{_QUOTE}(?!{NO_PASSWORD}|(?-i:[a-z]+(?:_[a-z]+)+\b|[A-Za-z]+\ [a-z]+\b(?!=)))
        (?P<secret>[\w+/=!@%*-]{{6,}})(?![^\s"'\\,;&])"""),
    # The name and the value as two fields, as in Kubernetes, a .NET configuration or a form's dump.
    Form(_PASSWORD_HINTS, rf"""{PASSWORD}{_NEXT_VALUE}(?!{NO_PASSWORD})(?P<secret>[^\s"']{{4,}})"""),
    Form(_KEY_HINTS, rf"{_KEY}{_NEXT_VALUE}(?P<secret>{KEY_VALUE})"),
    # With words, a space or a line's end in the place of a sign, only the value shows that this is no sentence.
    Form(_PASSWORD_HINTS, rf"""{PASSWORD}{_NO_SIGN}
        ["']?(?=[^\s"']{{0,60}}?[a-z]\d)(?P<secret>[^\s"'=:/(]{{6,}})(?<![.,])(?![^\s"'.,])"""),
    Form(_KEY_HINTS, rf"""{KEY}{_NO_SIGN}["']?
        (?=[a-z\d+/]{{0,60}}?[a-z]\d)(?P<secret>[a-z\d+/]{{20,}}=*)(?![\w-])"""),
    Form(("requirepass", "masterauth"), rf"(?m:^)\s{{0,80}}(?:requirepass|masterauth)\ +{_ARGUMENT}"),
    Form(("machine",), rf"\bmachine\ \S+\s+login\ \S+\s+password\ +{_ARGUMENT}"),
    Form(("cvv", "cvc"), rf"\b(?:cvv2?|cvc){IS}{_QUOTE}(?P<secret>\d{{3,4}})\b"),
)  # fmt: skip
