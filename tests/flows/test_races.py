import subprocess
import sys
import threading
from itertools import pairwise
from subprocess import PIPE

from tests.support.endpoint import verdict, verdicts
from tests.support.prefect import CHATS, FACTS, Curating, eventually
from tests.support.product import Product, chat

MEMORIES = """SELECT text, kind, priority, evidence, list(conversation_id ORDER BY conversation_id)
              FROM memories JOIN memory_sources ON id = memory_id GROUP BY ALL ORDER BY ALL"""


def test_four_processes_give_the_same_memories_as_one(pipeline, model, api, tmp_path):
    # All four read the same chats, and each has one of its own that states the same fact.
    own = [chat(f"own-{n}", FACTS[0], at=f"2026-03-0{n + 3}T09:00:00Z") for n in range(4)]
    four = [Curating(pipeline, pipeline.file([*CHATS, each])) for each in own]
    assert [each.finish() for each in four] == [0] * 4

    (tmp_path / "alone").mkdir()
    alone = Product(tmp_path / "alone")
    alone.run([*CHATS, *own])
    assert pipeline.texts() == sorted(FACTS)
    assert pipeline.sql(MEMORIES) == alone.sql(MEMORIES)
    runs = pipeline.sql("FROM runs ORDER BY started_at")
    assert all(a["finished_at"] <= b["started_at"] for a, b in pairwise(runs))
    assert api.slot(pipeline.home)["name"] != api.slot(alone.home)["name"]
    assert api.slot(pipeline.home)["active_slots"] == 0


def test_two_corpora_overlap_in_time(pipeline, model):
    both_in_a_model_call = threading.Barrier(2)

    def meet(_request):
        both_in_a_model_call.wait(300)

    model.script["summarize"] = meet
    path = pipeline.file(CHATS[:1])
    runs = [Curating(pipeline, path, corpus) for corpus in ("one", "two")]
    assert [each.finish() for each in runs] == [0, 0]
    assert not both_in_a_model_call.broken
    assert sorted(pipeline.column("SELECT corpus FROM memories")) == ["one", "two"]


def test_a_second_run_queues_at_the_limit_and_starts_when_the_first_is_killed(pipeline, model, api):
    path = pipeline.file(CHATS)
    first = Curating(pipeline, path, stage=("summarize", 1))
    first.wait_for_stage()
    second = Curating(pipeline, path)
    waiting = eventually(lambda: api.runs(pipeline.home)[1:])[0]
    eventually(lambda: any("Waiting" in log["message"] for log in api.of_run("logs", waiting)))
    assert not model.requests

    first.kill()
    assert second.finish() == 0
    assert pipeline.texts() == sorted(FACTS)


def test_a_verdict_is_refused_if_a_person_edits_while_the_model_thinks(pipeline, model):
    pipeline.load([FACTS[0]])
    stored, edited = pipeline.id_of(FACTS[0]), "The billing service stores its invoices in MySQL."

    def merge_after_an_edit(request):
        command = [sys.executable, "-m", "memtend", "memory", "edit", stored, "--text", edited]
        subprocess.run([*command, "--home", pipeline.home.root], check=True, capture_output=True)
        [new], [old] = request.material["judge"], request.material["context"]
        return verdicts([verdict(new, "merge", other=old["n"])])

    model.script["judge"] = merge_after_an_edit
    summary = pipeline.run([chat("late", "Billing keeps the invoices in Postgres.")]).json
    assert summary["refusals"] == {"stale": 1}
    assert edited in pipeline.texts()
    assert pipeline.column(f"SELECT evidence FROM memories WHERE id = '{stored}'") == [0]


ANALYST = """
import duckdb, sys
warehouse = duckdb.connect(sys.argv[1], read_only=True)
for _ in sys.stdin:
    print(warehouse.execute("SELECT count(*) FROM memories").fetchall()[0][0], flush=True)
"""


def test_an_analyst_keeps_the_warehouse_open_all_through_a_run(pipeline, model):
    pipeline.load(FACTS[:1])
    command = [sys.executable, "-c", ANALYST, pipeline.home.analysts_copy]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as analyst:

        def count():
            print(file=analyst.stdin, flush=True)
            return int(analyst.stdout.readline())

        assert count() == 1
        pipeline.run(CHATS)
        assert count() == 1
    assert pipeline.texts() == sorted(FACTS)
