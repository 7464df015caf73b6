"""serve"""

import errno
import os
import runpy
import socket
import sys
from typing import Annotated

import typer

from core.errors import BadInput, PrecedentError
from core.settings import APP_FOLDER, load

commands = typer.Typer()


@commands.command()
def serve(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501, or the next free one.")] = None,
    address: Annotated[str, typer.Option(metavar="HOST", help="Any but loopback needs sign-in.")] = "127.0.0.1",
    behind_proxy: Annotated[bool, typer.Option("--behind-proxy", help="A proxy in front names each person.")] = False,
) -> None:
    """Start the dashboard."""
    if behind_proxy:
        os.environ["PRECEDENT_BEHIND_PROXY"] = "true"
    settings = load()
    settings.check_exposure(address)
    home = settings.home
    chosen = next((number for number in ([port] if port else range(8501, 8601)) if _is_free(address, number)), None)
    if chosen is None:
        raise PrecedentError(f"Port {port or 8501} is in use. Choose another with --port.")
    url = settings.url or f"http://{f'[{address}]' if ':' in address else address}:{chosen}"
    print(f"Precedent is at {url} and keeps its data in {home}", file=sys.stderr, flush=True)
    # Streamlit reads .streamlit/ in the current folder, which may be someone's audited project.
    os.environ["PRECEDENT_HOME"] = str(home)
    os.chdir(APP_FOLDER)
    # In this process, since a second interpreter would repeat half a second of imports.
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "dashboard.py"), f"--server.port={chosen}"]
    sys.argv += [f"--server.address={address}", *(f"--server.allowedHosts={host}" for host in settings.hosts(address))]
    runpy.run_module("streamlit", run_name="__main__")


def _is_free(address: str, port: int) -> bool:
    with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as probe:
        if os.name != "nt":
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((address, port))
        except OSError as error:
            if error.errno == errno.EACCES:
                raise BadInput(f"You may not listen on port {port}. Choose one above 1023.") from None
            if error.errno != errno.EADDRINUSE:
                raise BadInput(f"This machine cannot listen on {address}: {error.strerror}.") from None
            return False
    return True
