import pytest

from memtend.server.pages.rendering import contrasted

MARKUP = '</textarea><b class="x">{{ 7*7 }}</b>'
EDIT = {"kind": "fact", "scope": "project", "priority": "strong"}


@pytest.fixture
def operator(visit):
    return visit("operator").sign_in()


def seen(product, memory_id):
    return product.column(f"SELECT max(seq) FROM audit_log WHERE memory_id = '{memory_id}'")[0]


def test_a_memorys_text_stays_text_on_every_page(operator, stock, stocked):
    operator.post(f"reviews/{stock.ids['conflict']}/reword", text=MARKUP)
    [made] = stocked.sql("SELECT DISTINCT run_id, actor FROM audit_log WHERE operation = 'merge'")
    assert made["actor"] == "token:operator"
    assert operator.call("suggestions", {"text": f"{MARKUP}!", "subject": "ada"}).is_success
    for path in ("queue", "memories", f"memories/{stock.ids['Lyon']}", f"runs/{made['run_id']}"):
        page = operator.get(path)
        assert "&lt;b class=&#34;x&#34;&gt;{{ 7*7 }}" in page.text, path
        assert "<b class" not in page.text
        assert page.headers["content-security-policy"].startswith("default-src 'none'")


@pytest.mark.parametrize(
    "forged",
    [
        {"form_key": ""},
        {"form_key": "é"},
        {"headers": {"Sec-Fetch-Site": "same-site"}},
        {"headers": {"Origin": "http://testserver:81"}},
    ],
)
def test_a_form_from_elsewhere_changes_nothing(operator, stock, stocked, forged):
    assert operator.post(f"memories/{stock.ids['tea']}/delete", **forged).status_code == 403
    assert "Ada drinks green tea." in stocked.texts()


@pytest.mark.parametrize("role", ["write", "monitor"])
def test_only_an_operator_s_token_signs_in(visit, stocked, role):
    made = stocked("token", "create", "app", "--corpus", "people", "--role", role, "--json")
    answer = visit("app").http.post("/sign-in", data={"token": made.json["secret"]})
    assert f"role is {role}, and this page needs operate" in answer.text
    assert "set-cookie" not in answer.headers


def test_a_stored_token_does_not_work_in_a_link_and_signing_out_ends_the_visit(operator):
    assert operator.http.get("/sign-in", params={"key": operator.secret}).status_code == 403
    operator.request("POST", "/sign-out")
    assert operator.get("queue").headers["location"] == "/sign-in"


def test_search_needs_every_word_and_takes_wildcards_as_text(operator):
    def found(query):
        return operator.get(f"memories?{query}").text.count('<a class="text"')

    assert found("words=") == found("page=99") == 10
    assert found("words=LIVES+ada&kind=") == found("only=disputed") == found("priority=strong") == 2
    assert found("words=bob") == found("only=proposed") == 1
    assert found("words=%25") == 0


def test_a_memory_is_edited_protected_deleted_and_restored(operator, stock, stocked):
    tea = stock.ids["tea"]
    operator.post(f"memories/{tea}/edit", text="Ada drinks mate.", seen=seen(stocked, tea), **EDIT)
    operator.post(f"memories/{tea}/protect")
    operator.post(f"memories/{tea}/delete")
    assert "Ada drinks mate." not in stocked.texts()
    assert "Restore" in operator.get(f"memories/{tea}").text
    operator.post(f"memories/{tea}/restore")
    [memory] = stocked.sql(f"FROM memories WHERE id = '{tea}'")
    assert (memory["text"], memory["protected"]) == ("Ada drinks mate.", True)


def test_an_edit_of_an_outdated_page_is_refused_and_gives_the_text_back(operator, stock, stocked):
    tea = stock.ids["tea"]
    loaded = seen(stocked, tea)
    stocked("memory", "edit", tea, "--text", "Ada drinks cocoa.")
    answer = operator.post(f"memories/{tea}/edit", text="Ada drinks mate.", seen=loaded, **EDIT)
    assert answer.status_code == 409
    assert "Ada drinks mate." in answer.text
    assert "Ada drinks cocoa." in stocked.texts()


def test_a_change_that_cannot_be_published_is_not_reported_as_failed(operator, stock, stocked):
    stocked.configure("[corpora.team.embedding]\nmodel = '/no/such/model'")
    answer = operator.post(f"memories/{stock.ids['tea']}/delete")
    page = operator.request("GET", answer.headers["location"]).text
    assert "Deleted." in page
    assert "It is stored, but publishing it failed." in page
    assert "green tea" not in operator.call("recall", {"query": "tea", "subject": "ada"}).text


def test_the_switch_keeps_the_recorded_engine(operator, stocked, monkeypatch):
    operator.post("disable")
    assert operator.call("recall", {"query": "tea"}).status_code == 409
    monkeypatch.setenv("MEMTEND_MODEL", "another")
    assert "set up for another engine" in operator.get("privacy").text
    operator.post("enable")
    [corpus] = stocked.sql("FROM corpora WHERE corpus = 'people'")
    assert (corpus["enabled"], corpus["engine"]) == (True, "local")


def test_only_what_differs_is_marked():
    spans = contrasted("Ada lives  in Lyon.\n", "Ada lives in Porto.")
    assert [span.text for span in spans if span.differs] == ["Lyon"]
    assert "".join(span.text for span in spans) == "Ada lives  in Lyon.\n"
