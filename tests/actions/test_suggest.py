import pytest

from memtend import Client
from memtend.actions import review
from memtend.actions.suggest import TooManySuggestionsError
from memtend.errors import InputError, NotFoundError
from memtend.publish.manifest import read_manifest
from memtend.store.database import Store
from memtend.store.tables import memories
from tests.support.product import chat

pytestmark = pytest.mark.usefixtures("filled")


def only_review(memtend):
    [item] = review.queue(memtend.home)
    return item


def test_a_suggestion_is_redacted_and_unseen_until_a_person_approves(memtend, client):
    shown = read_manifest(memtend.home)
    said = "quill_77 gets invoices from quill@example.org."
    made = client.suggest(said, corpus="team", subject="quill_77", project="quill@example.org")
    assert read_manifest(memtend.home) == shown
    item = only_review(memtend)
    [memory] = item.memories
    assert (item.review.kind, memory.id) == ("suggestion", made.memory_id)
    assert (memory.source, memory.status, memory.protected) == ("agent", "proposed", False)
    assert "quill" not in memory.model_dump_json()

    memtend("memory", "add", "Lunch is at noon.", "--corpus", "team")
    assert "invoices" not in client.recall("invoices", corpus="team").text
    memtend("review", "approve", item.review.id)
    assert "invoices" in client.recall("invoices", corpus="team").text


def test_without_review_a_suggestion_waits_for_the_judge(memtend, client):
    memtend.configure("[suggestions]\nreview = false")
    made = client.suggest("Tabs are banned.", corpus="team")
    assert review.queue(memtend.home) == []
    with Store(memtend.home).read() as tx:
        assert [memory.id for memory in memories.suggested(tx, "team")] == [made.memory_id]


def test_what_is_known_waiting_or_rejected_is_not_proposed_again(memtend, client):
    assert client.suggest("Never force-push to the main branch.", corpus="team").outcome == "known"
    first = client.suggest("Tabs are banned.", corpus="team")
    assert client.suggest("Tabs are banned.", corpus="team") == first
    memtend("review", "reject", only_review(memtend).review.id)
    assert client.suggest("tabs are banned", corpus="team").outcome == "declined"
    assert review.queue(memtend.home) == []


def test_size_is_bounded_and_recalled_memory_is_no_suggestion(client):
    for text in (" ", "word " * 200, client.recall("", corpus="team", kind="rule").text):
        with pytest.raises(InputError, match="1 to 500 characters"):
            client.suggest(text, corpus="team")
    with pytest.raises(InputError, match="at most 100 characters"):
        client.suggest("Tabs are banned.", corpus="team", project="x" * 101)


def test_the_rate_is_bounded_for_each_actor_across_clients(memtend, client):
    memtend.configure("[suggestions]\nper_hour = 1")
    client.suggest("Tabs are banned.", corpus="team", actor="a")
    with pytest.raises(TooManySuggestionsError, match="per_hour"):
        Client(memtend.home.root).suggest("Spaces are banned.", corpus="team", actor="a")
    assert client.suggest("Spaces are banned.", corpus="team", actor="b").outcome == "proposed"


def test_an_approved_update_rewords_the_memory_and_erasure_still_finds_it(memtend, client, erase):
    old = memtend.id_of("Tuesdays")
    client.suggest("Releases go out on Fridays.", corpus="team", subject="u9", replaces=old)
    item = only_review(memtend)
    assert old in item.review.reason
    memtend("review", "approve", item.review.id)
    assert memtend.sql("SELECT id, text, kind FROM memories WHERE text LIKE 'Releases%'") == [
        {"id": old, "text": "Releases go out on Fridays.", "kind": "decision"}
    ]
    erase("u9")
    assert memtend.files_holding("Fridays") == []


def test_erasure_takes_a_waiting_update_and_spares_the_memory(memtend, client, erase):
    old = memtend.id_of("force-push")
    client.suggest("Force-push on Fridays.", corpus="team", subject="u9", replaces=old)
    memtend("memory", "add", "Lunch is at noon.", "--corpus", "team")
    assert memtend.files_holding("Fridays")
    erase("u9")
    assert memtend.files_holding("Fridays") == review.queue(memtend.home) == []
    assert memtend.id_of("Never force-push") == old


def test_only_the_callers_own_memory_can_be_updated(memtend, client):
    for other in ("ferries", "The shop", "Tuesdays"):
        with pytest.raises(NotFoundError, match="that this caller may update"):
            client.suggest("No.", corpus="people", subject="u1", replaces=memtend.id_of(other))


@pytest.mark.parametrize("removal", ["deleted", "rejected", "undone"])
def test_a_suggestion_that_is_restored_waits_again(pipeline, client, removal):
    made = client.suggest("Tabs are banned.", corpus="team")
    asked = only_review(pipeline).review
    commands = {
        "deleted": ("memory", "delete", made.memory_id),
        "rejected": ("review", "reject", asked.id),
        "undone": ("undo", asked.run_id),
    }
    pipeline(*commands[removal])
    pipeline("memory", "restore", made.memory_id)
    pipeline.run([chat("c1", "Thanks, bye.")])
    assert "Tabs" not in client.recall("tabs", corpus="team").text

    pipeline("review", "approve", only_review(pipeline).review.id)
    assert "Tabs" in client.recall("tabs", corpus="team").text


def test_a_suggestion_that_an_undo_has_to_leave_keeps_waiting(memtend):
    waiting = [{"text": text, "status": "proposed"} for text in ("Use tabs.", "Use commas.")]
    run = memtend.load(waiting).json["run_id"]
    edited = review.queue(memtend.home)[0].memories[0].id
    memtend("memory", "edit", edited, "--text", "Use spaces.")
    memtend("undo", run, expect=2)
    assert only_review(memtend).review.memory_ids == (edited,)
