"""Who is at the dashboard: someone alone, someone who signed in, or someone whom a proxy names."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from core import settings
from core.evidence.digests import digest
from core.settings import Settings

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


def person(given: Settings) -> str:
    """Blank for someone unknown, and for an address that its provider says it has not verified."""
    if given.oidc_issuer:
        claims = st.user.to_dict()
        trusted = claims.get("is_logged_in") and str(claims.get("email_verified")).lower() != "false"
        return str(claims.get("email") or "") if trusted else ""
    return st.context.headers.get(given.proxy_user_header or "", "")


def fingerprint(given: Settings, cookies: Mapping[str, str], headers: Mapping[str, str]) -> str:
    """Equal for a page and for a request from the same signed-in browser. Blank for any request without sign-in."""
    proof = cookies.get(_SIGN_IN_COOKIE) if given.oidc_issuer else headers.get(given.proxy_user_header or "")
    return digest(proof.strip('"')) if proof else ""
