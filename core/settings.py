"""The installation's settings. Nothing else reads the environment.

The environment wins, then .streamlit/secrets.toml beside the app, then what the Settings page saved.
The current folder is never read: it may be someone's audited project.
"""

import getpass
import ipaddress
import json
import os
import tempfile
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator

from core.errors import BadInput

APP_FOLDER = Path(__file__).resolve().parent.parent
SECRETS_FILE = APP_FOLDER / ".streamlit" / "secrets.toml"
GROQ_URL = "https://api.groq.com/openai/v1"
_FAULTS = {
    "int_parsing": "it must be a whole number, in digits alone",
    "float_parsing": "it must be a number",
    "decimal_parsing": "it must be a number",
    "finite_number": "it must be a number",
    "bool_parsing": "it must be true or false",
    "greater_than": "it must be more than {gt:g}",
    "greater_than_equal": "it must be at least {ge:g}",
    "less_than": "it must be less than {lt:g}",
    "less_than_equal": "it must be at most {le:g}",
    "literal_error": "it must be {expected}",
}


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it must be an address that starts with http:// or https://")
    return url.rstrip("/")


def _header_safe(key: SecretStr) -> SecretStr:
    if not all("!" <= character <= "~" for character in key.get_secret_value()):
        raise ValueError("a key holds no spaces and only ASCII characters; copy it again")
    return key


Url = Annotated[str, AfterValidator(_web_address)]
Key = Annotated[SecretStr, AfterValidator(_header_safe)]


@dataclass(frozen=True)
class MemoryModel:
    """What the embedded Hindsight reflects with."""

    url: str
    name: str
    key: str | None = field(repr=False)


class Settings(BaseModel):
    """Each field's variable is its name in capitals, after `PRECEDENT_` unless it has an alias."""

    model_config = ConfigDict(frozen=True, alias_generator=lambda name: f"PRECEDENT_{name.upper()}")

    home: Path
    user: str
    database_url: SecretStr | None = None

    hindsight_url: Url | None = Field(None, alias="HINDSIGHT_API_URL")
    hindsight_key: Key | None = Field(None, alias="HINDSIGHT_API_KEY")
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    memory_timeout: float = Field(20, gt=0)
    memory_idle_minutes: float = Field(120, gt=0)
    # A free Groq key cannot drive reflection, so GROQ_API_KEY alone does not switch it on.
    reflection: bool = False  # with the desks' first model, and their key
    # Or with another model. Naming one is enough to switch it on.
    memory_llm_model: str | None = None
    memory_llm_url: Url = GROQ_URL
    memory_llm_key: Key | None = None

    groq_key: Key | None = Field(None, alias="GROQ_API_KEY")
    llm_url: Url | None = None
    llm_key: Key | None = None
    llm_models: str = "openai/gpt-oss-120b,openai/gpt-oss-20b"
    # Groq's free tier allows 8,000 tokens a minute, and counts the prompt and the output cap together.
    llm_token_budget: int = Field(7000, ge=2000)
    llm_deadline: float = Field(45, gt=0)

    url: Url | None = None  # where people open the dashboard
    oidc_issuer: Url | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    cookie_secret: SecretStr | None = Field(None, min_length=32)
    sign_in_hours: float = Field(12, gt=0, allow_inf_nan=False)
    behind_proxy: bool = False
    proxy_user_header: str | None = None
    admins: str = ""

    @model_validator(mode="after")
    def _sign_in_is_whole(self) -> Self:
        needed = ("oidc_issuer", "oidc_client_id", "oidc_client_secret", "cookie_secret", "url")
        missing = [f"PRECEDENT_{name.upper()}" for name in needed if not getattr(self, name)]
        if missing and (self.oidc_issuer or self.oidc_client_id or self.oidc_client_secret):
            raise ValueError(f"sign-in also needs {', '.join(missing)}")
        return self

    @property
    def knows_people(self) -> bool:
        """Whether roles apply. Behind a proxy they always do, so that a visitor whom it does not name holds none."""
        return bool(self.oidc_issuer or self.behind_proxy)

    @property
    def model_names(self) -> list[str]:
        return [name.strip() for name in self.llm_models.split(",") if name.strip()]

    @property
    def model_key(self) -> str | None:
        """Groq's key goes to Groq and to no other server."""
        return _revealed((self.groq_key or self.llm_key) if (self.llm_url or GROQ_URL) == GROQ_URL else self.llm_key)

    @property
    def memory_model(self) -> MemoryModel | None:
        url = self.llm_url or GROQ_URL
        if self.memory_llm_model:
            lent = self.model_key if self.reflection and self.memory_llm_url == url else None
            return MemoryModel(self.memory_llm_url, self.memory_llm_model, _revealed(self.memory_llm_key) or lent)
        if self.reflection and self.model_names and (self.llm_url or self.groq_key):
            return MemoryModel(url, self.model_names[0], self.model_key)
        return None

    def is_administrator(self, person: str) -> bool:
        return person in self.admins.lower().replace(",", " ").split()

    def check_exposure(self, address: str | None) -> None:
        """With no sign-in, whoever reaches the dashboard holds every role."""
        if self.behind_proxy and not (self.proxy_user_header or self.oidc_issuer):
            raise BadInput(
                "Behind a proxy, Precedent must be told who each visitor is. Set PRECEDENT_PROXY_USER_HEADER to the "
                "header in which the proxy names them, such as X-Forwarded-Email, and PRECEDENT_ADMINS to your address."
            )
        if not (_is_loopback(address) or self.oidc_issuer or self.behind_proxy):
            raise BadInput(
                f"Precedent has no sign-in, so it will not listen on {address or 'every address'}. Set "
                "PRECEDENT_OIDC_ISSUER and its companions, or give --behind-proxy if a proxy signs people in."
            )

    def hosts(self, address: str) -> list[str]:
        """The names that a browser may call the dashboard by. Any other could be a page that rebinds its own name."""
        if self.behind_proxy and not self.url:
            return ["*"]
        named = urlsplit(self.url).hostname if self.url else address
        return list(dict.fromkeys(["localhost", "127.0.0.1", named or address]))


VARIABLES = tuple(str(field.alias) for field in Settings.model_fields.values())


def load(home: Path | None = None) -> Settings:
    fixed = fixed_values()
    home = home or Path(fixed.get("PRECEDENT_HOME") or platformdirs.user_data_dir("precedent", False))
    home = home.expanduser().resolve()
    return _validated(_saved(home) | fixed, home)


def save(home: Path, changes: Mapping[str, str | None]) -> None:
    """Store settings for the home's owner alone. A blank value removes one."""
    write_private(home / "settings.json", json.dumps(_changed(home, changes), indent=2))


def if_saved(home: Path, changes: Mapping[str, str | None]) -> Settings:
    return _validated(_changed(home, changes) | fixed_values(), home)


def fixed_values() -> dict[str, str]:
    """What the environment and secrets.toml set, which the Settings page cannot change."""
    try:
        secrets = tomllib.loads(SECRETS_FILE.read_text("utf-8-sig")) if SECRETS_FILE.exists() else {}
    except (OSError, ValueError) as error:
        raise BadInput(f"{SECRETS_FILE} cannot be read: {error}") from None
    return _given(secrets | dict(os.environ))  # a variable set to nothing hides the file's value


def child_environment() -> dict[str, str]:
    """The environment for the memory server: paths, proxies and certificates, without our settings."""
    ours = ("PRECEDENT_", "HINDSIGHT_", "GROQ_", "OPENAI_", "PG")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, readable by its owner alone."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def _changed(home: Path, changes: Mapping[str, str | None]) -> dict[str, str]:
    if unknown := changes.keys() - (set(VARIABLES) - {"PRECEDENT_HOME"}):
        raise BadInput(f"There is no setting {', '.join(sorted(unknown))} to save.")
    values = _given(_saved(home) | dict(changes))
    _validated(values, home)
    return values


def _revealed(key: SecretStr | None) -> str | None:
    return key.get_secret_value() if key else None


def _given(values: Mapping[str, Any]) -> dict[str, str]:
    def text(value: Any) -> str:
        return ",".join(map(str, value)) if isinstance(value, list) else str(value or "").strip()

    return {name: text(values[name]) for name in VARIABLES if text(values.get(name))}


def _saved(home: Path) -> dict[str, str]:
    path = home / "settings.json"
    try:
        return _given(dict(json.loads(path.read_text("utf-8")))) if path.exists() else {}
    except (OSError, ValueError, TypeError) as error:
        raise BadInput(f"{path} cannot be read ({error}). Mend it or delete it.") from None


def _validated(values: Mapping[str, str], home: Path) -> Settings:
    try:
        return Settings.model_validate({"PRECEDENT_USER": _login(), **values, "PRECEDENT_HOME": home})
    except ValidationError as error:
        faults = [": ".join([*map(str, e["loc"][:1]), plain_fault(e)]) for e in error.errors()]
        raise BadInput(f"A setting is wrong. {'; '.join(faults)}.") from None


def plain_fault(error: Mapping[str, Any]) -> str:
    """One of pydantic's complaints about a setting or a threshold, in a person's words."""
    said = "it cannot be blank" if error["input"] is None else _FAULTS.get(error["type"])
    if error["type"] == "value_error":
        return str(error["msg"]).removeprefix("Value error, ")
    return said.format(**error.get("ctx", {})) if said else "it cannot have that value"


def _is_loopback(address: str | None) -> bool:
    try:
        return address == "localhost" or ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return False


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "analyst"
