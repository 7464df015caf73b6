"""The real dashboard, started as a user starts it, in the system's Chromium.

Starting it and loading its first page cost as much as a dozen clicks, so a test is one person's whole visit.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from core.memory.embedded.postgres import free_port

expect.set_options(timeout=30_000)

# With no graphics card, drawing Streamlit's fades and spinners is much of a test's time.
STILL = """
const sheet = new CSSStyleSheet(), animate = Element.prototype.animate;
sheet.replaceSync("*, ::before, ::after { animation-duration: 0s !important; transition: none !important }");
document.adoptedStyleSheets.push(sheet);
Element.prototype.animate = function (frames) { return animate.call(this, frames, 0); };
"""


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking", "--disable-gpu"]
        )


@pytest.fixture
def dashboard(browser, tmp_path):
    """Call it once the environment is set. It returns a page that is open at the given path."""
    port, log, outside = free_port(), tmp_path / "dashboard.log", []
    address = f"http://127.0.0.1:{port}"
    ours = [address, "data:", "blob:"]

    def note(request):
        """What a sign-in provider's own page asks for is not ours."""
        if not request.url.startswith(tuple(ours)) and not request.frame.url.startswith(tuple(ours[3:])):
            outside.append(request.url)

    with contextlib.ExitStack() as stack:

        def start(path=""):
            command = [sys.executable, "-c", "from core.cli import main; main()", "serve", "--port", str(port)]
            output = stack.enter_context(log.open("w"))
            server = stack.enter_context(subprocess.Popen(command, stdout=output, stderr=output))
            stack.callback(server.kill)
            start.pid = server.pid
            wait_for(server, port)
            return visit(path)

        def visit(path=""):
            """As another person, in a browser of their own."""
            context = browser.new_context(base_url=address, viewport={"width": 1400, "height": 1000})
            stack.callback(context.close)
            context.on("request", note)
            context.add_init_script(STILL)
            page = context.new_page()
            page.goto(f"/{path}")
            return page

        start.address, start.visit, start.also_on_loopback = address, visit, ours.append
        yield start
    assert outside == []
    assert "Traceback" not in log.read_text()


def wait_for(server, port):
    while not _listening(port):
        assert server.poll() is None, "the server ended before it listened"
        time.sleep(0.1)


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
