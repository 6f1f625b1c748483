def settle_as_a_change(operator, ids):
    assert "It changed to this" in operator.get("queue").text
    operator.post(f"reviews/{ids['conflict']}/changed", to=ids["Lyon"])


def test_a_conflict_settled_as_a_change_is_on_the_timeline_until_both_are_true(
    visit, stock, stocked
):
    operator = visit("operator").sign_in()
    assert "Nothing has changed" in operator.get("timeline").text
    settle_as_a_change(operator, stock.ids)
    assert "Ada lives in Porto." not in stocked.texts()

    page = operator.get("timeline?subject=ada").text
    assert page.index("Porto") < page.index("Lyon") < page.index("Both are true")
    assert "Porto" not in operator.get("timeline?subject=bob").text
    assert "only as history" in operator.get(f"memories/{stock.ids['Porto']}").text

    operator.post(f"memories/{stock.ids['Porto']}/reopen")
    assert {"Ada lives in Porto.", "Ada lives in Lyon."} <= set(stocked.texts())


def test_a_bound_operator_sees_no_other_subjects_timeline(visit, stock):
    settle_as_a_change(visit("operator").sign_in(), stock.ids)
    bob = visit("for-bob").sign_in()
    assert "Porto" not in bob.get("timeline").text
    assert bob.get("timeline?subject=ada").status_code == 404


def test_the_api_recalls_as_of_a_day(visit, stock):
    settle_as_a_change(visit("operator").sign_in(), stock.ids)
    asked = {"query": "Where does Ada live?", "subject": "ada", "limit": 1}

    def answer(**options):
        return visit("reader").call("recall", asked | options)

    assert [m["text"] for m in answer().json()["memories"]] == ["Ada lives in Lyon."]
    [then] = answer(as_of="2025-06-01").json()["memories"]
    assert (then["text"], then["valid_to"]) == ("Ada lives in Porto.", "2026-02-07T09:00:00Z")
    assert "2026-03-04" in answer(as_of="last June").json()["detail"]
