from memtend.engines.local import engine
from tests.support.product import chat

FIRST = "Staging is rebuilt every night from the main branch."
SECOND = "Invoices are archived to cold storage."
RULE = "We always pin the base image by digest, because tags have moved under us before."


def test_a_chat_that_is_too_short_today_is_curated_when_it_grows(pipeline, model):
    opening = chat("c1", FIRST)
    pipeline.run([opening | {"messages": opening["messages"][:1]}])
    assert (pipeline.column("SELECT status FROM conversations"), model.requests) == (
        ["skipped"],
        [],
    )

    pipeline.run([opening])
    pipeline.run([chat("c1", FIRST, SECOND), opening])
    assert pipeline.texts() == [SECOND, FIRST]
    assert [(FIRST in r.user, SECOND in r.user) for r in model.asked("summarize")] == [
        (True, False),
        (False, True),
    ]
    assert pipeline.sql("SELECT status, curated_messages FROM conversations") == [
        {"status": "curated", "curated_messages": 4}
    ]


def test_a_chat_that_always_crashes_the_worker_is_isolated_and_the_rest_proceed(
    pipeline, monkeypatch
):
    summarize, batches = engine.summarize, []

    def fragile(conversations, *settings):
        if any(each.id == "poison" for each in conversations):
            raise RecursionError
        return summarize(conversations, *settings)

    monkeypatch.setattr(engine, "summarize", fragile)
    pipeline.configure("[intake]\nmax_crashes = 2")
    chats = [chat("c1", RULE), chat("poison", "Boom."), chat("c3", RULE), chat("c4", RULE)]
    while len(batches) < 9:
        try:
            pipeline.run(chats, expect=None)
            break
        except RecursionError:
            batches.append(pipeline.column("SELECT id FROM conversations WHERE status = 'waiting'"))

    # In a batch of four, then of two, and only then twice alone.
    assert len(batches) == 4
    failed = pipeline.sql("SELECT id, reason FROM conversations WHERE status <> 'curated'")
    assert failed == [{"id": "poison", "reason": "it stopped the run 2 times, alone in its batch"}]
    assert pipeline.column("SELECT evidence FROM memories") == [3]
