"""Real `tallgrass` processes that serve a console, and a real browser."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright
from support.run_checks import TALLGRASS, wait_until
from tallgrass.console.routes import make_app
from tallgrass.console.run_index import RunIndex
from tallgrass.console.server import listen, make_server

PATIENCE = 90_000  # milliseconds; for a busy machine, and never what a test is about


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    @contextmanager
    def start(*arguments, **environment):
        log = tmp_path_factory.mktemp("log") / "output"
        with log.open("w") as file:
            command = [*TALLGRASS, *map(str, arguments)]
            process = subprocess.Popen(command, stdout=file, stderr=file, env=os.environ | environment)
        try:
            wait_until(lambda: re.search("Read-only link: .*\n", log.read_text()), process)
            control, view = re.findall(r"link: +(\S+)", log.read_text())
            yield SimpleNamespace(control=control, view=view, process=process, log=log)
        finally:
            process.terminate()
            process.wait(120)
        assert "Traceback" not in log.read_text()

    return start


@pytest.fixture(scope="session")
def console():
    """Serves a folder from this process, which saves starting one."""

    @contextmanager
    def start(root, cartridge=None):
        listener, links = listen(0, None)
        server = make_server(make_app(RunIndex(root, cartridge), links))
        with listener, ThreadPoolExecutor(1) as thread:
            thread.submit(server.run, [listener])
            try:
                yield links
            finally:
                server.should_exit = True

    return start


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(viewport={"width": 1500, "height": 900}), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request",
        lambda request: (
            request.url.startswith(("http://127.0.0.1:", "data:", "file:")) or faults.append(request)
        ),
    )
    yield page
    page.close()
    assert faults == []
