"""Who a sign-in is. A provider vouches for an issuer and a subject; an address it may merely repeat."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from core.engine.callers import Services
from core.ledger import accounts, grants

_VERIFIED = ("email_verified", "xms_edov")  # Microsoft Entra ID sends only the second


@dataclass(frozen=True)
class SignIn:
    account: str  # the issuer and the subject. An issuer's address cannot hold the # between them
    address: str  # blank unless the provider says that it has verified it
    ends: float  # in seconds since 1970

    @classmethod
    def of(cls, claims: Mapping[str, Any], hours: float) -> Self | None:
        """From an ID token's claims. Its own `exp` is minutes away, and bounds only the exchange with the provider."""
        issuer, subject, issued = claims.get("iss"), claims.get("sub"), claims.get("iat")
        if not (issuer and subject and isinstance(issued, int | float)):
            return None
        verified = any(str(claims.get(name)).lower() in ("true", "1") for name in _VERIFIED)
        address = str(claims.get("email") or "").strip().lower() if verified else ""
        return cls(f"{issuer}#{subject}", address, issued + hours * 3600)


def known_as(services: Services, sign_in: SignIn) -> str:
    """The address under which this account holds its roles. Blank where it has none of its own.

    An address that holds a role goes to the first account that shows it verified, and stays with that one.
    """
    database, address = services.database, sign_in.address
    bound = accounts.bindings(database, address, sign_in.account)
    if address and not bound:
        if not (services.settings.is_administrator(address) or grants.held(database, person=address)):
            return address
        accounts.bind_first(database, address, sign_in.account)
        bound = accounts.bindings(database, address, sign_in.account)
    return next((binding.person for binding in bound if binding.account == sign_in.account), "")
