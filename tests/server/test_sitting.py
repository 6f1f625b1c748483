"""A long sitting, in a real browser."""

import re

from playwright.sync_api import expect

from memtend import Client
from memtend.server.serving import running_in_background
from tests.support.browser import browsing, button, card, follow, needs_chromium, reveal, said
from tests.support.queues import consolidated, dispute, merge, open_reviews, question
from tests.support.tls_proxy import proxying

pytestmark = needs_chromium

TEAM = "/corpora/team"
FAST, SLOW, NEVER = (f"The kiln cools in {time}." for time in ("2 hours", "9 hours", "a week"))


def dated(*texts, **fields):
    return [{"text": t, "created_at": f"2026-01-0{n}", **fields} for n, t in enumerate(texts, 1)]


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def in_hand(page):
    """The number of the card that has the focus, which must be in view."""
    current = page.locator("li:focus-within article")
    expect(current).to_be_in_viewport(ratio=1)
    return current.get_attribute("aria-label").removeprefix("Review ")


def marked(product):
    with Client(product.home.root) as client:
        found = client.recall("kiln", corpus="team").memories
    return {memory.text for memory in found if memory.disputed}


def test_a_long_queue_keeps_its_order_and_the_operator_s_place(memtend):
    pairs = [(f"Gate {n} opens at 8.", f"Gate {n} opens at 9.") for n in range(53)]
    memtend.load([record for pair in pairs for record in dated(*pair)])
    dispute(memtend, *pairs)
    with browsing(memtend) as page:
        order = page.locator(".side:first-child .statement").all_inner_texts()
        with Client(memtend.home.root) as client:
            client.recall(order[-1], corpus="team", limit=1)
        for _ in range(12):
            page.keyboard.press("s")
        page.reload()
        assert page.locator(".side:first-child .statement").all_inner_texts() == order
        assert in_hand(page) == "13 of 53"

        press(page, "2")
        assert in_hand(page) == "14 of 53"
        assert "1 of 53 settled" in said(page)
        assert order[12] not in memtend.texts()
        press(page, "u")
        assert in_hand(page) == "13 of 53"
        assert order[12] in memtend.texts()
        page.keyboard.press("p")
        page.evaluate("scrollTo(0, 0)")
        page.keyboard.press("1")
        assert in_hand(page) == "12 of 53", "A card that is out of view is shown, not answered."

        page.get_by_role("article").last.click(position={"x": 5, "y": 5})
        press(page, "s")
        assert in_hand(page) == "51 of 53"
        for _ in range(3):
            press(page, "b")
        assert in_hand(page) == "1 of 53"


def test_a_card_says_what_its_answer_does(memtend):
    rule, twins = "Data stays in the EU.", [(f"Bay {n} is dry.", f"Dry: bay {n}.") for n in "ABCDE"]
    memtend.load([*dated(FAST, expires_at="2026-02-01"), *(t for pair in twins for t in pair)])
    memtend.load([{"text": text, "priority": "constraint"} for text in (SLOW, rule)])
    consolidated(memtend, lambda by: [merge(by[a], by[b]) for a, b in twins], approved=False)
    memtend("memory", "protect", memtend.id_of("Bay A"))
    consolidated(
        memtend, lambda by: [question("conflict", by[FAST], by[SLOW]), question("core", by[FAST])]
    )
    with Client(memtend.home.root) as client:
        for place in ("Asia", "orbit"):
            client.suggest(f"Data stays in {place}.", corpus="team", replaces=memtend.id_of(rule))

    with browsing(memtend) as page:
        plan = card(page, "Held plan")
        assert "1 step is left out" in plan.inner_text()
        expect(button(plan, "Apply 4 changes")).to_be_visible()
        merges = [row.locator(".line").all_inner_texts() for row in plan.locator("li").all()]
        assert merges == [list(pair) for pair in twins[1:]]

        core = card(page, "Entry to the core")
        assert not button(core, "Approve").count()
        follow(core.get_by_role("link", name="its conflict"))
        expired = page.locator("#current").get_by_role("region", name="Older memory")
        reveal(expired, "Keep this one")
        warning = expired.locator("[open]").inner_text()
        assert "deletes a protected constraint" in warning
        assert "agents get neither" in warning
        assert SLOW in memtend.texts()

        other_tab = page.context.new_page()
        other_tab.goto(f"{TEAM}/queue")
        for tab, place in ((page, "Asia"), (other_tab, "orbit")):
            assert "in place of a protected constraint" in card(tab, place).inner_text()
            reveal(card(tab, place), "Approve")
            follow(button(card(tab, place), "Yes, do that"))
        assert "changed the memory" in said(other_tab)
        assert "has been reworded since" in other_tab.locator("#current").inner_text()
        assert "Data stays in Asia." in memtend.texts()


def test_a_dispute_outlives_rewording_deleting_and_undoing(memtend):
    memtend.load(dated(FAST, SLOW, NEVER))
    found_in = dispute(memtend, (FAST, SLOW), (FAST, NEVER))
    wording = "The kiln cools overnight."
    with browsing(memtend) as page:
        reveal(card(page, "9 hours"), "Reword")
        card(page, "9 hours").get_by_role("textbox").fill(wording)
        follow(button(card(page, "9 hours"), "Replace both"))
        assert marked(memtend) == {wording, NEVER}
        press(page, "u")
        assert open_reviews(memtend).keys() == {frozenset((FAST, each)) for each in (SLOW, NEVER)}

        page.goto(f"{TEAM}/memories/{memtend.id_of(FAST)}")
        reveal(page, "Delete")
        follow(button(page, "Delete this memory"))
        assert marked(memtend) == set()
        follow(button(page, "Restore"))
        expect(page.get_by_role("link", name="Its conflict review")).to_have_count(2)
        assert "marked as disputed" in page.inner_text("dl")

    memtend("undo", found_in)
    assert marked(memtend) == {FAST, SLOW, NEVER}


def test_a_partly_undone_run_says_so_and_can_be_finished(memtend):
    imported = memtend.load([FAST, "Glaze twice."]).json["run_id"]
    consolidated(memtend, lambda by: [question("core", by[FAST])])

    def undo(label="Undo", answer="Undo this run"):
        reveal(page, label)
        follow(button(page, answer))

    with browsing(memtend) as page:
        press(page, "a")
        page.goto(f"{TEAM}/runs/{imported}")
        undo()
        assert "partly undone" in page.inner_text("dl")
        assert page.locator(".rows .text").all_inner_texts() == [FAST]
        follow(page.get_by_role("link", name="The later change"))
        undo()
        page.goto(f"{TEAM}/runs/{imported}")
        undo("Undo the rest", "Undo what is left")
        assert "The run is undone." in said(page)
    assert memtend.texts() == []


def test_what_a_person_words_outlasts_later_runs(pipeline):
    twin, note = "Gift cards are issued by the ledger service.", "The oven is off."
    pipeline.load([*dated(FAST, SLOW, note, priority="info"), twin, "Unread notes fade."])
    dispute(pipeline, (FAST, SLOW))
    wordings = ["The ledger service issues gift cards.", "The oven is run by [EMAIL_1]."]
    with browsing(pipeline) as page:
        page.keyboard.press("e")
        page.get_by_role("textbox").fill(wordings[0])
        follow(button(page, "Replace both"))
        page.goto(f"{TEAM}/memories/{pipeline.id_of(note)}")
        reveal(page, "Edit")
        page.get_by_label("Text").fill("The oven is run by cook@example.com.")
        follow(button(page, "Save"))
        assert "redacted" in said(page)

    pipeline.consolidate()
    assert twin not in pipeline.texts()
    ahead = ("--corpus", "team", "--dry-run", "--as-of", "2099-01-01", "--json")
    gone = [change["before"]["text"] for change in pipeline("forget", *ahead).json["changes"]]
    assert gone == ["Unread notes fade."]
    assert set(pipeline.texts()) == {*wordings, *gone}


def test_a_double_click_or_a_refusal_loses_nothing(memtend):
    memtend.load(dated(FAST, SLOW, NEVER))
    dispute(memtend, (FAST, SLOW))
    memory_id = memtend.id_of(NEVER)
    with browsing(memtend) as page:
        page.keyboard.press("e")
        page.get_by_role("textbox").fill(" ")
        follow(button(page, "Replace both"))
        assert "1 to 500 characters" in said(page)
        assert in_hand(page) == "1 of 1"

        # The browser drops the first answer and shows the second, as after a double click.
        def send_twice(route):
            route.fetch(max_redirects=0)
            route.continue_()

        page.route(re.compile("/(keep|undo|delete|restore|edit)"), send_twice)
        follow(button(page, "Keep this one").first)
        assert "Kept one" in said(page)
        follow(button(page, "Undo"), click_count=2)
        assert "taken back" in said(page)

        page.goto(f"{TEAM}/memories/{memory_id}")
        reveal(page, "Edit")
        page.get_by_label("Text").fill("The kiln cools in a month.")
        memtend("memory", "edit", memory_id, "--text", "It cools in a day.", "--kind", "rule")
        follow(button(page, "Save"))
        assert "changed the memory" in said(page)
        assert "in a day" in page.inner_text(".statement")
        follow(button(page, "Save"))
        assert said(page) == "Saved."
        assert memtend.column("SELECT text FROM memories WHERE kind = 'rule'") == [
            "The kiln cools in a month."
        ]

        page.evaluate("location = '../queue?kind=bogus'")
        page.wait_for_url("**bogus")
        assert said(page) == "The address has a value for “kind” that this page does not know."
        follow(page.get_by_role("link", name="Go back"))
        assert memory_id in page.url
    assert memtend.column("SELECT flow FROM runs WHERE flow IN ('review', 'undo')") == [
        "review",
        "undo",
    ]


def test_behind_tls_and_two_servers_an_ended_sign_in_keeps_the_address_and_the_text(memtend):
    memtend.load([FAST])
    address = f"{TEAM}/memories/{memtend.id_of(FAST)}"

    def sign_in(name):
        made = memtend("token", "create", name, "--corpus", "team", "--role", "operate", "--json")
        page.get_by_label("An operator's token").fill(made.json["secret"])
        press(page, "Enter")

    with (
        browsing(memtend, ignore_https_errors=True) as page,
        running_in_background(memtend.home) as second,
        proxying(
            [int(re.search(r":(\d+)/", u)[1]) for u in (page.url, second)], memtend.folder
        ) as url,
    ):
        page.context.clear_cookies()
        page.goto(f"{url}{address}")
        sign_in("early")
        assert page.url == f"{url}{address}"
        assert [(c["secure"], c["httpOnly"]) for c in page.context.cookies()] == [(True, True)]

        reveal(page, "Edit")
        page.get_by_label("Text").fill('The kiln <b>"cools"</b>\nslowly.')
        memtend("token", "revoke", "early")
        follow(button(page, "Save"))
        sign_in("late")
        follow(button(page, "Do it now"))
        assert page.url.startswith(f"{url}{address}?")
        assert said(page).startswith("Saved.")
    assert memtend.texts() == ['The kiln <b>"cools"</b>\nslowly.']
