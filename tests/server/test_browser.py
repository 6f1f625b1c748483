"""The review page in a real browser, with scripts off."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from memtend.server.serving import running_in_background

CHROMIUM = shutil.which("chromium")
OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


@pytest.fixture
def page(stocked):
    stocked.configure("[server]\nport = 0")
    with running_in_background(stocked.home) as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(java_script_enabled=False, viewport={"width": 360, "height": 740})
        page.goto(link)
        yield page
        browser.close()


def press(page, control):
    with page.expect_navigation():
        control.press("Enter")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_an_operator_settles_a_conflict_approves_a_plan_and_undoes_it_by_keyboard_on_a_phone(
    page, stock, stocked
):
    press(page, page.get_by_role("link", name="people"))
    press(
        page,
        page.get_by_role("region", name="Newer memory").get_by_role("button", name="Keep this one"),
    )
    assert "Kept one" in page.get_by_role("status").inner_text()
    assert [text for text in stocked.texts() if "lives" in text] == ["Ada lives in Lyon."]

    before = stocked.texts()
    press(page, page.get_by_role("button", name="Apply 5 changes"))
    assert not any("trail" in text for text in stocked.texts())

    press(page, page.get_by_role("link", name="Runs"))
    press(page, page.get_by_role("link", name="Consolidate 5 deleted"))
    page.get_by_text("Undo", exact=True).press("Enter")
    press(page, page.get_by_role("button", name="Undo this run"))
    assert stocked.texts() == before
    assert stocked.column(f"SELECT status FROM runs WHERE id = '{stock.ids['held_run']}'") == [
        "undone"
    ]
