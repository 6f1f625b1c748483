"""One batch is drafted while another is judged, checked and applied."""

import threading

from memtend.actions import erase
from memtend.pipeline import apply
from memtend.rules.schedule import next_batch_size
from memtend.schemas.erasure import Target
from tests.support.endpoint import Raw
from tests.support.prefect import CHATS, FACTS

TWO_BATCHES = "[intake]\nbatch_size = 2\n"


def test_a_request_is_in_flight_while_the_batch_before_is_applied(pipeline, model, monkeypatch):
    pipeline.configure(TWO_BATCHES)
    meeting, original = threading.Barrier(2), apply.apply

    def meet(request):
        if FACTS[3] in request.user:
            meeting.wait(120)

    def apply_in_company(run, batch):
        if batch.number == 1:
            meeting.wait(120)
        return original(run, batch)

    model.script["summarize"] = meet
    monkeypatch.setattr(apply, "apply", apply_in_company)
    pipeline.run(CHATS)
    assert (pipeline.texts(), meeting.broken) == (sorted(FACTS), False)


def test_batches_share_the_concurrency_and_the_cap(pipeline, model):
    pipeline.configure(f"{TWO_BATCHES}[model]\nconcurrency = 1\n[spend.run]\ncalls = 5")
    alone, crowded = threading.Lock(), []

    def note_company(_request):
        if alone.acquire(blocking=False):
            threading.Event().wait(0.2)
            alone.release()
        else:
            crowded.append(True)

    model.script = {"summarize": note_company, "curate": note_company}
    assert pipeline.run(CHATS, expect=2).json["spent"]["calls"] == len(model.requests) == 5
    assert not crowded


def test_a_fault_in_a_later_batch_lets_the_earlier_one_be_applied(pipeline, model):
    pipeline.configure(TWO_BATCHES)
    model.script["summarize"] = lambda r: Raw(status=402) if FACTS[3] in r.user else None
    assert "no credit" in pipeline.run(CHATS, expect=1).err
    assert pipeline.texts() == sorted(FACTS[:2])
    assert len(pipeline.sql("FROM model_calls")) == len(model.requests)


def test_an_erasure_overtakes_both_batches_and_the_rest_come_round_again(pipeline, model):
    pipeline.configure(TWO_BATCHES)

    def erase_meanwhile(request):
        if FACTS[3] in request.user:
            erase.request(pipeline.home, Target.SUBJECT, "person-3", None, "test")

    model.script["summarize"] = erase_meanwhile
    pipeline.run(CHATS)
    assert pipeline.texts() == sorted(FACTS[:3])
    assert pipeline.column("SELECT operation FROM audit_log") == ["create"] * 3


def test_only_a_long_overlapped_run_ends_on_a_short_batch():
    sizes = [next_batch_size(left, 500, overlapping=True) for left in (1000, 500, 166, 55)]
    assert sizes == [500, 334, 111, 55]
    assert next_batch_size(500, 500, overlapping=False) == 500
