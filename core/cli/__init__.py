"""The `precedent` command."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from core.cli.listing import SHARED
from core.engine.registry import DESKS
from core.errors import BadInput, PrecedentError, with_hints

_NO_NAME_FOR_A_FILE = (errno.ENAMETOOLONG, errno.EISDIR, errno.ENOTDIR)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or arguments[0].startswith(("--port", "--address", "--behind-proxy")):
        arguments = ["serve", *arguments]
    # A batch makes millions of objects and next to no cycles; at the default, collecting takes a third of its time.
    gc.set_threshold(200_000, 50, 50)
    atexit.register(gc.freeze)  # collecting on the way out would take a fifth of a short command's time
    try:
        _check_encoding(arguments)
        application(arguments[:2])(arguments, prog_name="precedent")
    except BrokenPipeError:
        os._exit(1)
    except (PrecedentError, OSError) as error:
        print(with_hints(f"precedent: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) or getattr(error, "errno", None) in _NO_NAME_FOR_A_FILE else 1)


def application(words: Sequence[str] | None = None) -> typer.Typer:
    """Given the first words typed, it imports only the module that they name. The other commands are only listed."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(help="Sets each case beside what really happened to your team before.")(lambda: None)
    modules = {f"core.desks.{desk.name}.cli": desk.commands for desk in DESKS}
    modules |= {f"core.cli.{name}": commands for name, commands in SHARED.items()}
    for module, commands in modules.items():
        if words is None or commands.keys() & words:
            app.add_typer(import_module(module).commands)
        else:
            for name, line in commands.items():
                app.command(name, help=line)(lambda: None)
    return app


def _check_encoding(arguments: list[str]) -> None:
    """Python passes on bytes that are not UTF-8 as half characters, which nothing can store or print."""
    for word in arguments:
        if (shown := word.encode(errors="replace").decode()) != word:
            raise BadInput(f"{shown} is not valid UTF-8. Rename the file, or type the text again.")
