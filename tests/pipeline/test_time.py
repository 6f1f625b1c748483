"""Facts that change, from a conversation to what an agent and an operator see."""

import json
from datetime import date

import pytest

from memtend import Client
from tests.support.endpoint import propose_every_note, verdict, verdicts
from tests.support.product import chat

PORTO, GHENT = "I live in Porto.", "I have moved to Ghent."
HOME = "Where does the user live?"


def told(pipeline, *said, subject="ann"):
    """Each is a day of 2026 and what the subject said on it."""
    chats = [
        chat(f"{subject} {day}", *words, at=f"2026-{day}T09:00:00Z", subject=subject)
        for day, *words in said
    ]
    return pipeline.run(chats, "--privacy", "personal", corpus="people").json


@pytest.fixture
def client(pipeline):
    with Client(pipeline.home.root) as client:
        yield client


def recall(client, question=HOME, **options):
    return client.recall(question, corpus="people", subject="ann", **options)


def test_a_move_ends_the_old_home_and_recall_tells_both(pipeline, client):
    told(pipeline, ("01-10", PORTO, "I have a cat called Miso."))
    assert told(pipeline, ("05-20", GHENT))["operations"] == {"create": 1, "end": 1}
    assert pipeline.texts() == ["User: I have a cat called Miso.", f"User: {GHENT}"]

    found = recall(client, only_relevant=True)
    new, old = (memory for memory in found.memories if "Miso" not in memory.text)
    assert (new.valid_to, old.valid_to.date(), old.superseded_by) == (
        None,
        date(2026, 5, 20),
        new.id,
    )
    assert f"{PORTO} (until 20 May 2026)" in found.text
    assert "Porto" not in recall(client, "What is the cat called?").text
    assert "Porto" not in client.browse(corpus="people", subject="ann").text
    assert recall(client, limit=1).memories == (new,)
    assert recall(client, "What is the boiling point of lead?", only_relevant=True).memories == ()

    for day, home in (("2026-05-19", "Porto"), ("2026-05-20", "Ghent")):
        asked = ("recall", HOME, "--corpus", "people", "--subject", "ann", "--limit", 1)
        [memory] = pipeline(*asked, "--as-of", day, "--json").json["memories"]
        assert home in memory["text"]
    assert recall(client, as_of=date(2025, 1, 1)).memories == ()
    pipeline("verify")


def test_a_change_told_in_passing_is_followed_and_a_relatives_is_not(pipeline):
    told(
        pipeline,
        ("01-10", "I drive a Honda Civic."),
        ("03-02", "My brother drives a Ford Ranger."),
        ("05-20", "My Skoda needs new tyres before the winter."),
    )
    ended = pipeline.column("SELECT text FROM memory_history WHERE valid_to IS NOT NULL")
    assert ended == ["User: I drive a Honda Civic."]


def test_an_allergy_outlives_the_diet_that_it_was_told_with(pipeline):
    diet = {"text": "I am vegan and I am allergic to sesame.", "created_at": "2026-01-10"}
    pipeline.load([{**diet, "subject": "ann"}], "--privacy", "personal", corpus="people")
    told(pipeline, ("05-20", "I am not vegan any more."))
    assert pipeline.texts() == ["I am allergic to sesame.", "User: I am not vegan any more."]


def test_a_request_to_forget_is_obeyed_for_its_speaker_alone(pipeline):
    for subject in ("ann", "bo"):
        told(pipeline, ("01-10", "My salary is 52,000 euros.", "I keep bees."), subject=subject)
    told(pipeline, ("02-01", "Please forget my salary."))
    left = pipeline.sql("SELECT subject, text FROM memory_history WHERE text NOT LIKE '%bees%'")
    assert left == [{"subject": "bo", "text": "User: My salary is 52,000 euros."}]


def test_a_day_is_the_speakers_own_and_a_plan_does_not_stay_ahead(pipeline, client):
    said = chat("c", "I have my driving test tomorrow.", at="2026-02-03T06:00+09:00", subject="ann")
    pipeline.run([said], "--privacy", "personal", corpus="people")
    found = recall(client, "When is the driving test?")
    assert found.memories[0].happened_on == date(2026, 2, 4)
    assert "2026-02-04. (that day has passed)" in found.text
    assert "passed" not in recall(client, "When is the driving test?", as_of="2026-02-03").text


def test_a_prefix_has_the_profile_and_keeps_its_bytes_when_that_changes(pipeline, client):
    told(
        pipeline,
        ("01-10", PORTO, "I am allergic to sesame.", "I flew to Chile for an eclipse in 2019."),
    )
    session = client.session("chat", corpus="people", subject="ann")
    prefix = session.prefix()
    assert ("Porto" in prefix, "sesame" in prefix, "eclipse" in prefix) == (True, True, False)

    told(pipeline, ("05-20", GHENT))
    system, user = session.inject([{"role": "user", "content": "Tell me a joke."}], budget=70)
    assert system["content"] == prefix
    assert user["content"].index("Ghent") < user["content"].index("Porto. (until")
    assert "Porto" not in client.session("other", corpus="people", subject="ann").prefix()

    due = pipeline("forget", "--corpus", "people", "--dry-run", "--as-of", "2036-01-01").out
    assert ("eclipse" in due, "Porto" in due, "sesame" in due) == (True, True, False)


def test_a_corpus_that_asks_lets_a_person_say_that_it_changed_and_take_that_back(pipeline):
    pipeline.configure("[consolidation]\nchanges = 'ask'")
    assert told(pipeline, ("01-10", PORTO), ("05-20", GHENT))["reviews"] == {"conflict": 1}
    porto = pipeline.id_of("Porto")
    assert "ended on 2026-05-20" in pipeline("review", "resolve", "--all", "--changed").out
    assert pipeline.texts() == [f"User: {GHENT}"]

    pipeline("memory", "reopen", porto)
    assert pipeline.consolidate(corpus="people").json["reviews"] == {}
    assert len(pipeline.texts()) == 2


def test_newer_is_what_was_last_said(pipeline):
    pipeline.configure("[consolidation]\nchanges = 'ask'")
    told(pipeline, ("01-10", PORTO), ("03-01", "I live in Ghent."))
    told(pipeline, ("05-20", PORTO))
    pipeline("review", "resolve", "--all", "--keep", "newer")
    assert pipeline.texts() == [f"User: {PORTO}"]


def test_undated_records_of_one_import_conflict_and_dated_ones_follow(pipeline):
    records = [{"text": text, "subject": "ann"} for text in (PORTO, GHENT)]
    records += [
        {"text": text, "subject": "bo", "created_at": day}
        for text, day in ((GHENT, "2026-05-20"), (PORTO, "2026-01-10"))
    ]
    pipeline.load(records, "--privacy", "personal", corpus="people")
    summary = pipeline.consolidate(corpus="people").json
    assert (summary["operations"], summary["reviews"]) == ({"end": 1}, {"conflict": 1})
    assert pipeline.column("SELECT text FROM memories WHERE subject = 'bo'") == [GHENT]


def test_erasing_the_conversation_of_a_move_leaves_the_old_home_standing(pipeline):
    told(pipeline, ("01-10", PORTO), ("05-20", GHENT))
    pipeline("erase", "--conversation", "ann 05-20", "--yes")
    assert pipeline.texts() == [f"User: {PORTO}"]
    assert pipeline.files_holding("Ghent") == []
    pipeline("verify")


def test_a_model_sees_weekdays_and_may_end_several_memories_at_once(pipeline, model):
    def judge(request):
        shown = request.material["judge"] + request.material["context"]
        old = [entry["n"] for entry in shown if "Porto" in entry["text"]]
        moves = [entry for entry in request.material["judge"] if "Ghent" in entry["text"]]
        return verdicts([verdict(entry, "change", others=old) for entry in moves])

    model.script["judge"] = judge
    told(pipeline, ("01-10", PORTO, "My flat is in the old town of Porto."))
    model.script["curate"] = lambda request: propose_every_note(request, day="2026-05-18")
    assert told(pipeline, ("05-20", GHENT))["operations"] == {"create": 1, "end": 2}
    assert all("2026-05-20 Wednesday" in json.dumps(r.material) for r in model.requests[-3:])
    ends = pipeline.column("SELECT DISTINCT valid_to::DATE FROM memory_history ORDER BY ALL")
    assert ends == [date(2026, 5, 18), None]


def test_a_model_may_pass_on_a_request_to_forget(pipeline, model):
    told(pipeline, ("01-10", "My salary is 52,000 euros."))
    model.script["curate"] = lambda _: {
        "memories": [],
        "forget": [{"lines": [1], "text": "the user's salary"}],
    }
    model.script["judge"] = lambda request: verdicts(
        [verdict(entry, "forget", others=[2]) for entry in request.material["judge"]]
    )
    assert told(pipeline, ("02-01", "Forget my salary."))["operations"] == {"delete": 1}
    assert pipeline.texts() == []
