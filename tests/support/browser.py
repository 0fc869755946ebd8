"""Opens generated pages in headless Chromium."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from support.settings import program

DESKTOP = (1280, 900)
PHONE = (390, 844)

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@dataclass
class Visit:
    """An open page, with each console error and each request for anything but the file itself."""

    page: Any
    errors: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)


@pytest.fixture(scope="module")
def chromium():
    path = program("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium):
    """`open_page(path, size=DESKTOP)` gives a `Visit`. Other requests are recorded and never sent."""
    contexts = []

    def open_(path: Path, size: tuple[int, int] = DESKTOP) -> Visit:
        contexts.append(chromium.new_context(viewport={"width": size[0], "height": size[1]}))
        visit, address = Visit(contexts[-1].new_page()), Path(path).resolve().as_uri()

        def on_request(route):
            if route.request.url.partition("#")[0] == address:
                route.continue_()
            else:
                visit.requests.append(route.request.url)
                route.abort()

        def on_message(message):
            if message.type == "error":
                visit.errors.append(message.text)

        visit.page.route("**/*", on_request)
        visit.page.on("console", on_message)
        visit.page.on("pageerror", lambda error: visit.errors.append(str(error)))
        visit.page.goto(address)
        return visit

    yield open_
    for context in contexts:
        context.close()
