"""The review page in a real browser, with scripts off."""

import pytest

from tests.support.browser import PHONE, browsing, fits, needs_chromium

pytestmark = needs_chromium


@pytest.fixture
def page(stocked):
    with browsing(stocked, java_script_enabled=False, viewport=PHONE) as page:
        yield page


def press(page, control):
    with page.expect_navigation():
        control.press("Enter")
    assert fits(page)


def test_an_operator_settles_a_conflict_approves_a_plan_and_undoes_it_by_keyboard_on_a_phone(
    page, stock, stocked
):
    press(page, page.get_by_role("link", name="people"))
    page.get_by_role("link", name="Skip", exact=True).first.press("Enter")
    page.wait_for_url("**#current")
    assert page.locator(":focus").get_attribute("data-review") == stock.ids["suggestion"]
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
