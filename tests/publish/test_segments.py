"""However writes, merges and crashes cut an index, it answers like one built from the store."""

import os
import random
import shutil
import signal
import subprocess
import sys
from datetime import UTC, datetime

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend import Client
from memtend.actions import erase
from memtend.errors import MemtendError
from memtend.home import Home
from memtend.pipeline import indexing
from memtend.pipeline.publish import compact, publish
from memtend.publish import analysts, compaction
from memtend.publish.manifest import PublishedCorpus, PublishedIndex, read_manifest, show
from memtend.recall.index_cache import IndexCache
from memtend.recall.indexing import segment_of
from memtend.schemas.recall import Recalled
from memtend.store.database import Store
from tests.publish.dying_writer import SUBJECTS

NOW = datetime(2030, 1, 1, tzinfo=UTC)
QUESTIONS = ("", "Which pet do I keep?", "kettle 3")
PETS = [{"subject": s, "text": f"I keep {n} hens."} for s in SUBJECTS for n in range(3)]


def answers(home):
    index = IndexCache(home).latest("people").index
    return [
        index.recall(question, subject=subject, budget=budget, now=NOW)
        for subject in (None, *SUBJECTS)
        for question in QUESTIONS
        for budget in (70, 5000)
    ]


def rebuilt(home, folder):
    shutil.rmtree(folder, ignore_errors=True)
    copy = Home(shutil.copytree(home.root, folder, ignore=shutil.ignore_patterns("recall")))
    indexing.catch_up(Store(copy), "people")
    return copy


@pytest.fixture
def people(memtend):
    memtend.load([*PETS, "The kettle is for everyone."], "--privacy", "personal", corpus="people")
    return memtend


WRITES = st.dictionaries(st.sampled_from("abcde"), st.booleans(), min_size=1)
MERGES = st.sets(st.integers(0, 5), min_size=1)


@settings(max_examples=60)
@given(st.lists(WRITES | MERGES, max_size=14))
def test_merging_any_segments_keeps_the_latest_state_of_each_memory(tmp_path_factory, steps):
    home, state, index = Home(tmp_path_factory.mktemp("home")), {}, PublishedIndex(model="none")
    for number, step in enumerate(steps):
        if isinstance(step, dict):
            state |= {key: f"{key} {number}" if stays else None for key, stays in step.items()}
            kept = [Recalled(id=k, text=state[k], created_at=NOW) for k in step if state[k]]
            segment = segment_of(kept, np.ones((len(kept), 4), np.float32), replaces=step)
            segment.write(home.segments("c") / str(number))
            index = index.but(segments=index.segments | {str(number): segment.size})
            show(home, "c", PublishedCorpus(privacy="shared", index=index, epoch=0))
        elif names := [name for place, name in enumerate(index.segments) if place in step]:
            compaction.merge(Store(home), "c", index, names)
            index = read_manifest(home).index_of("c")
        if state:
            served, _ = IndexCache(home).latest("c").index.listing(subject=None, now=NOW, kind=None)
            assert sorted(m.text for m in served) == sorted(filter(None, state.values()))


def test_writers_and_compaction_killed_at_random_points_leave_recall_equal_to_a_rebuild(people):
    chance, home = random.Random(7), people.home
    writer = [sys.executable, "-m", "tests.publish.dying_writer", home.root]
    with subprocess.Popen(writer, stdin=-1, stdout=-1, text=True, env=os.environ) as forks:
        for seed in range(12):
            print(seed, chance.randrange(1, 90), file=forks.stdin, flush=True)
            assert int(forks.stdout.readline()) == -signal.SIGKILL
            whole = answers(rebuilt(home, people.folder / "rebuilt"))
            stored = {(m.id, m.text) for answer in whole for m in answer.memories}
            assert {(m.id, m.text) for answer in answers(home) for m in answer.memories} <= stored
            if seed % 2:
                indexing.catch_up(Store(home), "people")
                assert answers(home) == whole
        forks.stdin.close()
    assert len(stored) > len(PETS) + 1
    people("corpus", "enable", "people")
    compact(home, tolerated=0)
    assert answers(home) == whole
    files = {path.name for path in home.segments("people").iterdir()}
    assert files == read_manifest(home).index_of("people").files


def test_a_small_change_adds_a_segment_and_rewrites_none(people):
    before = set(people.home.segments("people").iterdir())
    people("memory", "add", "I keep geese.", "--corpus", "people", "--subject", SUBJECTS[0])
    assert set(people.home.segments("people").iterdir()) > before
    assert list(read_manifest(people.home).index_of("people").segments.values()) == [10, 1]


def test_a_flow_drops_what_was_replaced_once_it_is_worth_it(people):
    for pet in people.column("SELECT id FROM memories WHERE text LIKE '%2 hens%'"):
        people("memory", "delete", pet)
    assert people.files_holding("2 hens", people.home.published)
    publish(people.home)
    assert not people.files_holding("2 hens", people.home.published)


def test_a_store_that_was_restored_is_indexed_anew(people):
    backup = people.home.store.read_bytes()
    people("memory", "add", "The urn is new.", "--corpus", "people")
    people.home.store.write_bytes(backup)
    people("memory", "add", "The mop is old.", "--corpus", "people")
    text = Client(people.home.root).recall("", corpus="people").text
    assert ("urn" in text, "mop" in text) == (False, True)


def test_what_a_newer_version_published_is_refused(people):
    people.home.manifest.write_text('{"format": 99}')
    with pytest.raises(MemtendError, match="newer memtend"):
        Client(people.home.root).recall("", corpus="people")


def test_waiting_erasures_share_one_rewrite(people, monkeypatch):
    rewrites, rewrite = [], Store.rewrite
    monkeypatch.setattr(Store, "rewrite", lambda store: rewrites.append(rewrite(store)))
    requests = [erase.request(people.home, "subject", s, None, "user:test") for s in SUBJECTS]
    assert "hens" not in Client(people.home.root).recall("", corpus="people", subject="ada").text
    receipts = [erase.carry_out(people.home, request) for request in requests]
    assert [receipt.removed["memories"] for receipt in receipts] == [3, 3, 3]
    assert (len(rewrites), people.files_holding("hens")) == (1, [])


def test_a_large_analysts_copy_waits_for_a_flow_or_a_query(people, monkeypatch):
    monkeypatch.setattr(analysts, "_QUICK_ENTRIES", 5)
    assert "next flow" in people("memory", "add", "The urn is new.", "--corpus", "people").err
    assert "The urn is new." not in people.texts()
    assert "The urn is new." in people("sql", "SELECT text FROM memories").out


def test_use_republishes_nothing_and_a_query_still_sees_it(people):
    with Client(people.home.root) as client:
        client.recall("kettle", corpus="people")
    assert publish(people.home).rebuilt == 0
    assert people("sql", "SELECT queries FROM recalls", "--json").json == [{"queries": 1}]


def test_the_analysts_copy_is_in_the_format_of_duckdb_1_4(people):
    with duckdb.connect(people.home.analysts_copy, read_only=True) as copy:
        query = "SELECT tags['storage_version'] FROM duckdb_databases() WHERE path IS NOT NULL"
        assert copy.execute(query).fetchall() == [("v1.4.0+",)]
