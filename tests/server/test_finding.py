"""Finding memories and runs, and what their pages say of them."""

import re
from html import unescape

import pytest

from memtend import Client
from memtend.actions.erase import carry_out, request
from memtend.actions.manual_run import ManualRun
from memtend.schemas.erasure import Target
from memtend.schemas.plan import Plan, PlanStatus
from memtend.schemas.run import RunStatus
from memtend.store.database import Store
from memtend.store.tables import plans, runs
from tests.support.queues import consolidated, merge

TEA = "Ada drinks green tea."
EDIT = {"kind": "fact", "scope": "project", "priority": "preference", "seen": 999}


@pytest.fixture
def operator(visit):
    return visit("operator").sign_in()


def words(response):
    """The text of the page's main part."""
    return " ".join(unescape(re.sub("<.*?>", " ", response.text.partition("<main")[2])).split())


def outcome(visitor, path, **form):
    answer = visitor.post(path, **form)
    return words(
        visitor.request("GET", answer.headers["location"]) if answer.is_redirect else answer
    )


def test_a_memory_is_found_by_project_tag_phrase_or_id_and_after_its_deletion(
    operator, stock, stocked
):
    def found(asked):
        return re.findall(r'<a class="text".*?>(.*?)<', operator.get(f"memories?{asked}").text)

    text = "Builds are signed twice."
    stocked.load([{"text": text, "project": "Mobile App", "tech": ["PostgreSQL"]}], corpus="people")
    memory_id = stocked.id_of(text)
    asked = ["mobile+APP", "postgresql", '"signed twice"', "“Mobile App”", "'are signed'"]
    assert [found(f"words={each}") for each in asked] == [[text]] * 5
    assert found('words="twice signed"') == []
    operator.post(f"memories/{memory_id}/delete")
    assert (
        found("words=SIGNED") == found(f"words={memory_id[:8]}") == found("only=deleted") == [text]
    )
    assert operator.get("memories?words=Porto").text.count('warn">disputed') == 1


def test_a_bound_operator_finds_no_one_else_s_deleted_memory(visit, operator, stock):
    operator.post(f"memories/{stock.ids['tea']}/delete")
    assert "green tea" in words(visit("for-ada").sign_in().get("memories?only=deleted"))
    assert "green tea" not in words(visit("for-bob").sign_in().get("memories?only=deleted"))


def test_a_memory_s_page_says_whether_agents_get_it(operator, stock, stocked):
    tea, porto, lyon = (stock.ids[name] for name in ("tea", "Porto", "Lyon"))
    edit = f"memories/{tea}/edit", {"text": TEA, **EDIT}
    assert "in every prompt for its subject" in words(operator.get(f"memories/{tea}"))
    expired = outcome(operator, edit[0], expires="2026-01-01", **edit[1])
    assert "Not given to agents: its expiry date has passed" in expired
    assert "when a search finds it" in outcome(operator, edit[0], expires="", **edit[1])
    assert "at most 100 characters" in outcome(operator, edit[0], project="x" * 9000, **edit[1])

    operator.post(f"reviews/{stock.ids['conflict']}/reword", text="Ada lives in Ghent.")
    assert f'/memories/{lyon}">another memory' in operator.get(f"memories/{porto}").text
    assert "Disabled by token:operator" in outcome(operator, "disable")
    assert "Not given to agents: its corpus is disabled" in words(operator.get(f"memories/{tea}"))


def test_a_subject_s_token_is_told_why_a_shared_corpus_is_empty(visit, stocked):
    made = stocked(
        "token",
        "create",
        "t",
        "--corpus",
        "team",
        "--role",
        "operate",
        "--subject",
        "ada",
        "--json",
    )
    page = words(visit(made.json["secret"]).sign_in().request("GET", "/corpora/team/memories"))
    assert "bound to the subject ada" in page
    assert "import" not in page


def test_a_run_is_found_by_what_it_changed_answered_or_plans(operator, stock):
    operator.post(f"reviews/{stock.ids['conflict']}/keep", choice="both")
    operator.post(f"reviews/{stock.ids['suggestion']}/reject")
    kept = words(operator.get("runs?words=porto+LYON"))
    assert "1 run found" in kept
    assert "Kept both sides of a conflict" in kept
    assert "Ada lives in Lyon." in kept
    assert "Rejected a suggestion: 1 deleted Ada is learning" in words(
        operator.get("runs?words=oboe")
    )
    assert "5 changes are waiting" in words(operator.get("runs?words=trail"))


def test_a_merge_counts_once_before_and_after_it_is_applied(operator, stocked):
    def merged(by):
        return [merge(by[f"Ada has walked trail number {n}."], by[TEA]) for n in range(5)]

    run_id = consolidated(stocked, merged, "people", approved=False)
    assert "5 changes are waiting" in words(operator.get(f"runs?words={run_id}"))
    assert "Apply 5 changes" in words(operator.get(f"runs/{run_id}"))
    assert "Memories 5 merged" in outcome(operator, f"runs/{run_id}/apply")


def test_an_application_s_writes_keep_a_conflict_in_step_and_can_be_undone(
    operator, stock, stocked
):
    theirs = {"corpus": "people", "subject": "ada"}

    def disputed():
        return {m.text for m in client.recall("lives", **theirs).memories if m.disputed}

    with Client(stocked.home.root) as client:
        client.update(stock.ids["Lyon"], "Ada lives in Ghent.", **theirs)
        assert disputed() == {"Ada lives in Porto.", "Ada lives in Ghent."}
        client.delete(stock.ids["Lyon"], **theirs)
        assert disputed() == set()
        newest = re.search(r"runs/\w+", operator.get("runs?words=ghent").text)[0]
        assert "The run is undone." in outcome(operator, f"{newest}/undo")
        assert disputed() == {"Ada lives in Porto.", "Ada lives in Ghent."}


def test_a_rejected_plan_can_still_be_read_until_it_is_erased(operator, stock, stocked):
    run = f"runs/{stock.ids['held_run']}"
    assert "Apply 5 changes Reject" in words(operator.get(run))
    assert "What it would have changed Ada has walked" in outcome(operator, f"{run}/reject")
    assert "was rejected" in outcome(operator, f"{run}/apply")
    assert stocked.files_holding("trail number 3")
    carry_out(stocked.home, request(stocked.home, Target.SUBJECT, "ada", None, "user"))
    assert stocked.files_holding("trail number 3") == []


def test_a_plan_says_when_it_is_empty_or_already_applied(operator, stock, stocked):
    run = f"runs/{stock.ids['held_run']}"
    assert "Applied." in outcome(operator, f"{run}/apply")
    assert "already applied" in outcome(operator, f"{run}/apply")

    dry = ManualRun("people", "forget", "pipeline")
    with Store(stocked.home).write() as tx:
        dry.apply(tx, [])
        plans.save(tx, Plan(run_id=dry.run_id, corpus="people", actor="pipeline"), PlanStatus.SAVED)
        runs.finish(tx, dry.run_id, RunStatus.PLANNED)
    assert "Forget no changes planned" in words(operator.get("runs"))


def test_what_is_restored_is_not_counted_as_learnt(operator, stock):
    for action in ("delete", "restore"):
        operator.post(f"memories/{stock.ids['tea']}/{action}")
    report = words(operator.get("report"))
    assert "10 learnt, 1 restored, 1 deleted" in report
    assert "Its size is 10;" in report


@pytest.mark.parametrize(
    ("address", "cause", "back"),
    [
        ("runs?page=0", "they are numbered from 1", "runs"),
        ("memories?kind=bogus", "a value for “kind”", "memories"),
        ("queue?done=../sign-in", "a value for “done”", "queue"),
        ("reviews/1/approve", "belongs to a button", "queue"),
    ],
)
def test_a_bad_address_is_explained_with_the_way_back(operator, address, cause, back):
    page = operator.get(address)
    assert cause in words(page)
    assert f'href="/corpora/people/{back}">Go back' in page.text


def test_signing_in_never_leads_to_another_site(operator):
    unsent = '{"address": "//example.com/", "fields": {"back": "/corpora/people/queue"}}'
    answer = operator.http.post(
        "/sign-in",
        data={"token": operator.secret, "unsent": unsent},
        headers={"Cookie": "memtend-0-wanted=//example.com/"},
    )
    assert answer.headers["location"] == "/"
