"""Who is at the dashboard: someone alone, someone who signed in, or someone whom a proxy names."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import streamlit as st

from core import settings
from core.evidence.digests import digest
from core.settings import Settings

if TYPE_CHECKING:  # the server starts before the engine is imported
    from core.engine.callers import Services
    from core.engine.sign_ins import SignIn

_SIGN_IN_COOKIE = "_streamlit_user"


def auth_secrets() -> dict[str, Any]:
    """What `st.login` reads, from Precedent's own settings."""
    given = settings.load()
    if not (given.oidc_issuer and given.oidc_client_secret and given.cookie_secret):
        return {}
    provider = {
        "redirect_uri": f"{given.url}/oauth2callback",
        "cookie_secret": given.cookie_secret.get_secret_value(),
        "client_id": given.oidc_client_id,
        "client_secret": given.oidc_client_secret.get_secret_value(),
        "server_metadata_url": f"{given.oidc_issuer}/.well-known/openid-configuration",
    }
    return {"auth": provider}


def sign_in(given: Settings) -> "SignIn | None":
    """This browser's, while it lasts."""
    from core.engine.sign_ins import SignIn

    claims = st.user.to_dict()
    found = SignIn.of(claims, given.sign_in_hours) if claims.get("is_logged_in") else None
    return found if found and time.time() < found.ends else None


def person(services: "Services") -> str:
    """The address under which the visitor holds roles. Blank for someone unknown."""
    from core.engine.sign_ins import known_as

    given = services.settings
    if given.oidc_issuer:
        return known_as(services, current) if (current := sign_in(given)) else ""
    return st.context.headers.get(given.proxy_user_header or "", "")


def fingerprint(given: Settings, cookies: Mapping[str, str], headers: Mapping[str, str]) -> str:
    """Equal for a page and for a request from the same signed-in browser. Blank for any request without sign-in."""
    proof = cookies.get(_SIGN_IN_COOKIE) if given.oidc_issuer else headers.get(given.proxy_user_header or "")
    return digest(proof.strip('"')) if proof else ""
