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
) -> None:
    """Start the dashboard."""
    home = load().home
    chosen = next((number for number in ([port] if port else range(8501, 8601)) if _is_free(number)), None)
    if chosen is None:
        raise PrecedentError(f"Port {port or 8501} is in use. Choose another with --port.")
    print(f"Precedent is at http://127.0.0.1:{chosen} and keeps its data in {home}", file=sys.stderr, flush=True)
    # Streamlit reads .streamlit/ in the current folder, which may be someone's audited project.
    os.environ["PRECEDENT_HOME"] = str(home)
    os.chdir(APP_FOLDER)
    # In this process, since a second interpreter would repeat half a second of imports.
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "dashboard.py"), f"--server.port={chosen}"]
    runpy.run_module("streamlit", run_name="__main__")


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        if os.name != "nt":
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError as error:
            if error.errno == errno.EACCES:
                raise BadInput(f"You may not listen on port {port}. Choose one above 1023.") from None
            return False
    return True
