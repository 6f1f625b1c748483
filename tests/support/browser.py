"""The review page in Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from memtend.server.serving import running_in_background

CHROMIUM = shutil.which("chromium")
OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
]
PHONE = {"width": 360, "height": 740}

needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


@contextmanager
def browsing(product, **options):
    """A page that is signed in to every corpus. Run flows outside it: it has an event loop."""
    settings = product.home.settings
    product.configure(f"{settings.read_text() if settings.exists() else ''}\n[server]\nport = 0")
    with running_in_background(product.home) as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_context(base_url=link.partition("/sign-in")[0], **options).new_page()
        errors = []
        page.on("pageerror", errors.append)
        page.goto(link)
        yield page
        browser.close()
        assert not errors


def follow(control, **options):
    with control.page.expect_navigation():
        control.click(**options)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def reveal(within, label):
    within.locator("summary").get_by_text(label, exact=True).click()


def card(page, words):
    return page.get_by_role("article").filter(has_text=words)


def said(page):
    """What the page says came of the last action."""
    return page.locator("[role=status], [role=alert]").inner_text()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
