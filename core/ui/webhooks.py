"""Routes that other programs call."""

import base64
import binascii

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route

ALERTS = "/hooks/incident/{workspace}"


async def receive_alerts(request: Request) -> JSONResponse:
    """The token is checked before any of the body is read."""
    from core import api

    try:
        caller = await run_in_threadpool(api.connect, request.path_params["workspace"], "the webhook", wait=False)
        await run_in_threadpool(api.incident.admit, caller, _token(request))
        body = bytearray()
        async for piece in request.stream():
            body += piece
            if len(body) > api.incident.MAX_BODY:
                return _refusal(413, f"The payload is over the limit of {api.incident.MAX_BODY >> 20} MB.")
        tally = await run_in_threadpool(api.incident.receive, caller, bytes(body))
    except api.incident.WebhookOff as error:
        return _refusal(404, str(error))
    except api.incident.WrongToken as error:
        return _refusal(401, str(error))
    except api.BadInput as error:
        return _refusal(400, str(error))
    except (api.PrecedentError, ClientDisconnect):
        return _refusal(503, "The alert was not stored. Send it again.")
    return JSONResponse({"added": tally.added, "updated": tally.revised, "repeated": tally.unchanged})


def _token(request: Request) -> str:
    """In a header where the sender can set one, and in the address where it cannot."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(given).decode().partition(":")[2]
        except (binascii.Error, ValueError):
            return ""
    return given.strip() or request.query_params.get("token", "")


def _refusal(status: int, why: str) -> JSONResponse:
    return JSONResponse({"error": why}, status)


ROUTES: list[Route] = [Route(ALERTS, receive_alerts, methods=["POST", "PUT"])]
