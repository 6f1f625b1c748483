"""The cards and the cost lines that only the `llm` engine produces, in a real browser."""

from tests.support.browser import PHONE, browsing, button, card, fits, follow, needs_chromium
from tests.support.endpoint import verdict, verdicts

pytestmark = needs_chromium

RULE, REWORDED = "Backups are always kept for 30 days.", "Backups are kept for 30 days."
SHARED = [f"Pin the images of the {name} service by digest." for name in ("cart", "mail", "shop")]
PROMOTED = "Pin the images by digest."


def judge(request):
    entries = request.material["judge"]
    given = [
        verdict(each, "update", text=REWORDED) if each["text"] == RULE else verdict(each)
        for each in entries
    ]
    alike = [each["n"] for each in entries if each["text"] in SHARED]
    promotion = {"entries": alike, "text": PROMOTED, "tech": [], "reason": "Three say so."}
    return verdicts(given, [promotion] if alike else [])


def test_a_rewording_a_promotion_and_what_they_cost(pipeline, model):
    pipeline.configure("[model]\nprice = { prompt = 3.0, completion = 15.0 }")
    model.script["judge"] = judge
    pipeline.load(
        [{"text": RULE, "pinned": True}, *({"text": t, "project": t.split()[5]} for t in SHARED)]
    )
    run = pipeline.consolidate().json
    cost = f"${run['spent']['usd']:.4f}"
    assert run["spent"]["usd"] > 0

    with browsing(pipeline, viewport=PHONE) as page:
        rewording = card(page, "Rewording")
        assert rewording.locator(".line .text").all_inner_texts() == [RULE, REWORDED]
        assert "protected" in rewording.inner_text()
        assert sorted(card(page, PROMOTED).locator(".line").all_inner_texts()) == SHARED
        assert fits(page)
        follow(button(rewording, "Approve"))
        follow(button(card(page, PROMOTED), "Approve"))
        page.goto(f"/corpora/team/runs/{run['run_id']}")
        assert f"{run['spent']['tokens']:,} tokens, {cost}" in page.inner_text("dl")
        page.goto("/corpora/team/report")
        caption = page.get_by_role("figure").filter(has_text="Model tokens").inner_text()
        assert f"{len(model.requests)} in all, cost $0.0" in caption
    active = pipeline.column("SELECT text FROM memories WHERE status = 'active'")
    assert sorted(active) == sorted([REWORDED, PROMOTED, *SHARED])
