"""Whether a literal is a credential, judged by its name and its value together."""

import re

_PASSWORDS = {"password", "passwd", "passphrase", "pwd", "pass", "pw"}
_KEY_OWNERS = {
    "api", "secret", "access", "private", "auth", "signing", "encryption", "license", "licence", "master", "app",
    "jwt", "hmac", "aes", "stripe", "aws", "subscription", "account", "consumer",
}  # fmt: skip
_TOKEN_OWNERS = _KEY_OWNERS | {"bearer", "bot", "refresh", "oauth", "admin", "github", "gitlab", "slack", "service"}
_ENDINGS = {"value", "str", "string", "prod", "production", "dev", "staging", "live", "b64", "hex", "default"}
_ABOUT_ONE = {
    "field", "param", "type", "attr", "input", "label", "kind", "event", "action", "prompt", "msg", "error", "err",
    "is", "has", "show", "hide", "forgot", "reset", "change", "invalid", "missing", "mask", "masked", "render", "conf",
    "route", "url", "header", "env", "option", "col", "column",
}  # fmt: skip
_PLACEHOLDER = re.compile(
    r"(?i)\{[\w.\[\]\"'()!: ]*\}|^\$(?:\(|(?-i:[A-Z_]+$))|%\(\w+\)[sr]|%s\b|^<.*>$|^\[.*\]$"
    r"|^[\W_]+$|^x+$|x{5}|\*{3}|\.\.\."
    r"|^your[\W_]|[\W_]here$"
    r"|^(?:none|null|nil|true|false|undefined|required|optional|string|str|todo|tbd|n/a|redacted|placeholder)$"
)
_NO_SECRET = re.compile(
    r"^(?:\.{0,2}/|~/|https?://|\^|--?[a-z])|\.(?:txt|json|pem|key|html|ya?ml)$|^[a-z_]+(?:\.[a-zA-Z_]+){2,}$"
    r"|^aws_[a-z_]+_(?:key|id|token)$"  # the name of a setting
    r"|^[?&]\w+=$"  # or of an address's parameter
)
# An account's id, a signed claim, a sandbox's key, a key for browsers, a password's hash.
_OPENS_NOTHING = re.compile(r"AC[0-9a-f]{32}|eyJ|AIza|[sr]k_test_|pk[_.]|\w*\$\w+\$")
_IN_ORDER = re.compile(r"(?i)012345|123456|abcdef|(.)\1{5}")


def looks_live(name: str, value: str, is_known_form: bool) -> bool:
    """Whether the value itself shows that it is in use. Words, alone or joined, may as well be a label or a class."""
    if _OPENS_NOTHING.match(value):
        return False
    if is_known_form:
        return bool(re.search(r"[A-Za-z0-9+/]{12}", value))
    words = _words(name)
    is_any_key = words[-1:] in (["key"], ["token"]) and not _TOKEN_OWNERS & set(words)
    if is_any_key or {"public", "publishable", "site"} & set(words) or _IN_ORDER.search(value):
        return False
    is_a_name = re.fullmatch(r"[a-z]+\d{0,3}(?:[-_.:/][a-z]*\d{0,3})+", value)
    is_mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return len(value) >= 8 and " " not in value and bool(is_mixed) and not is_a_name


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value))


def is_made_up(value: str) -> bool:
    """A manual's example key, or one character many times."""
    return "EXAMPLE" in value or len(set(value)) == 1


def is_credential(name: str, value: str, compared: bool = False) -> bool:
    words = _words(name)
    while len(words) > 1 and words[-1] in _ENDINGS:
        words.pop()
    if not words or len(value) < 3 or is_placeholder(value) or _NO_SECRET.search(value):
        return False
    *others, last = words
    random = len(value) >= 8 and bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value)) and " " not in value
    if _ABOUT_ONE & set(others) and not random:
        return False
    if _is_label(words, value) or (" " in value.strip() and _is_prose(value, last)):
        return False
    if last in ("pass", "pw", "pwd"):  # also a compiler's pass, and the working directory
        return random or bool({"db", "smtp", "admin", "user", "ftp", "mail", "root"} & set(others))
    if last in _PASSWORDS or last.endswith(("password", "passwd", "secret", "apikey", "secretkey", "authtoken")):
        return True
    if last == "token":
        return (len(value) >= 6 and bool(_TOKEN_OWNERS & set(others))) or (random and len(value) >= 10 + 6 * compared)
    if last in ("key", "credential", "credentials"):
        return bool(_KEY_OWNERS & set(others[-1:])) or (random and _is_noise(value))
    return False


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _is_label(name: list[str], value: str) -> bool:
    """`CLIENT_SECRET = "client_secret"` names a secret and holds none. `DB_PASSWORD = "password"` holds a poor one."""
    if re.search(r"[^A-Za-z_. :-]", value):
        return False
    words = _words(value)
    if value in ("password", "secret") and len(name) > 1:
        return False
    speaks_of_one = bool(set(words) & (_PASSWORDS | {"secret", "token", "key"}))
    a_variable = value.isupper() and "_" in value
    its_own_name = "".join(words) == "".join(name)
    return (speaks_of_one and (set(words) <= set(name) or a_variable or value.lower().startswith("x-"))) or its_own_name


def _is_prose(value: str, last: str) -> bool:
    if re.search(r"\d$", value):
        return False
    speaks = re.search(r"(?i)pass|secret|token|key|enter|must|invalid|\bthe\b|[.:?]\s*$", value)
    return bool(speaks) or last not in ("password", "passphrase")


def _is_noise(value: str) -> bool:
    """Long, and changing between letters and digits as no name does."""
    return bool(re.fullmatch(r"[\w+/=-]{20,}", value)) and len(re.findall(r"\d+", value)) >= 4
