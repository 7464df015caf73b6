"""Real processes of the product, in the test's own home."""

import contextlib
import socket
import subprocess
import sys
import time

from core.memory.embedded.postgres import free_port
from tests.support.banks import documents_in
from tests.support.commands import Ran

PRECEDENT = [sys.executable, "-c", "from core.cli import main; main()"]


def until(condition, seconds=180, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return found


def launch(*arguments, under=()):
    command = [*under, *PRECEDENT, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process, seconds=240):
    """The limit only keeps a hang from stopping the suite."""
    with process:
        try:
            out, err = process.communicate(timeout=seconds)
        finally:
            process.kill()
    assert "Traceback" not in err
    return Ran(process.returncode, out, err)


class Dashboard:
    def __init__(self, browser, log, environment=None):
        self._browser, self._log, self._environment = browser, log, environment
        self._stack = contextlib.ExitStack()
        self.process = None

    def start(self):
        self.close()
        port = free_port()
        output = self._stack.enter_context(self._log.open("a"))
        command = [*PRECEDENT, "serve", "--port", str(port)]
        self.process = subprocess.Popen(command, stdout=output, stderr=output, env=self._environment)
        self._stack.enter_context(self.process)
        self._stack.callback(self.process.kill)
        until(lambda: _listening(port))
        size = {"width": 1400, "height": 1000}
        self._context = self._browser.new_context(base_url=f"http://127.0.0.1:{port}", viewport=size)
        self._stack.callback(self._context.close)

    def open(self, path):
        if self.process is None or self.process.poll() is not None:
            self.start()
        page = self._context.new_page()
        page.goto(f"/{path}")
        return page

    def close(self):
        self._stack.close()


def documents(caller, with_text=False):
    """The sorted ids of what Hindsight holds for the workspace, or each with its text."""
    held = documents_in(caller.services.memory.server.endpoint(wait=True), caller.open_workspace().id, with_text)
    return held if with_text else sorted(held)


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
