import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser):
    """Opens a local page. The test fails if the page has an error, or asks for anything else."""
    pages, events, addresses = [], [], set()

    def opened(path, fragment="", *, size=(1280, 720), **options):
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **options)
        for event in ("pageerror", "dialog", "console", "request"):
            page.on(event, lambda each: events.append(getattr(each, "url", each)))
        pages.append(page)
        addresses.add(path.as_uri())
        page.goto(path.as_uri() + fragment)
        return page

    yield opened
    for page in pages:
        page.close()
    assert set(events) == addresses
