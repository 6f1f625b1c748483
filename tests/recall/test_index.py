import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from memtend.models.embedding import embed
from memtend.publish.segment import Segment, keys_of
from memtend.recall.index import Index
from memtend.recall.indexing import segment_of
from memtend.schemas.base import count_tokens
from memtend.schemas.memory import Kind
from memtend.schemas.policy import Embedding
from memtend.schemas.recall import Recall, Recalled
from memtend.text.search_terms import terms

MODEL = Embedding().model
NOW = datetime(2024, 6, 1, tzinfo=UTC)
THINGS = ["printer", "ladder", "kettle", "stapler", "projector", "sofa", "lamp", "whiteboard"]


def memory(text, age=1, **fields):
    return Recalled(id=text, text=text, created_at=NOW - timedelta(days=age), **fields)


def filler(**fields):
    texts = [
        f"The {thing} on floor {floor} was replaced." for thing in THINGS for floor in range(4)
    ]
    return [memory(text, 500 + age, **fields) for age, text in enumerate(texts)]


@pytest.fixture
def index(tmp_path):
    def build(*memories):
        said = sorted(memories, key=lambda each: each.created_at)
        segment_of(said, embed([each.text for each in said], MODEL)).write(tmp_path / "segment")
        disputed = np.sort(keys_of(each.id for each in said if each.disputed))
        return Index([Segment.mapped(tmp_path / "segment")], MODEL, disputed)

    return build


def ask(index, query="anything", subject=None, budget=70, **filters):
    return index.recall(query, subject=subject, budget=budget, now=NOW, **filters)


def found(*arguments, **options):
    return [each.text for each in ask(*arguments, **options).memories]


def test_an_empty_memory_gives_an_empty_block(index):
    empty = index()
    assert ask(empty) == Recall(text="", memories=())
    assert (
        list(empty.listing(subject="ada", now=NOW, kind=None)[0])
        == empty.core(subject=None, now=NOW)
        == []
    )


def test_everything_is_returned_if_it_fits_exactly_with_the_newer_first(index):
    memories = [memory("Sign releases.", 9, priority="strong"), memory("New.", 1), *filler()]
    built = index(*memories)
    whole = ask(built, budget=10_000)
    assert [each.but(score=0) for each in whole.memories] == memories
    assert ask(built, budget=count_tokens(whole.text)) == whole


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("Ada cannot eat shrimp or crab.", "any seafood allergies?"),
        ("Ticket ZX-4471 was closed.", "zx-4471"),
        ("我喜欢喝绿茶", "绿茶"),
        ("毎朝コーヒーを飲みます", "コーヒー"),
        ("저는 녹차를 좋아해요", "녹차"),
        ("Я живу в Казани", "казани"),
        ("Le rendez-vous est à Orléans.", "orleans"),
        ("The sofa was delivered on 2021-02-03.", "what happened in February 2021?"),
    ],
)
def test_a_memory_is_found_by_its_words_or_its_meaning(index, stored, query):
    others = ["他每天骑车上班", "週末は山に登ります", "내일 비가 와요", "Он любит футбол"]
    rivals = [memory(text, 2 + age) for age, text in enumerate(others)]
    assert found(index(memory(stored, 900), *rivals, *filler()), query, budget=42)[-1] == stored


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("Meine Tochter ist gegen Erdnüsse allergisch.", "Which food must the child avoid?"),
        ("私は毎朝自転車で通勤しています。", "How does she get to work?"),
    ],
)
def test_a_memory_is_found_across_languages(index, stored, query):
    found = ask(index(memory(stored, 900), *filler()), query, limit=1)
    assert [each.text for each in found.memories] == [stored]


def test_words_are_stemmed_by_their_language():
    assert terms("канарейками", "ru") == terms("канарейка", "ru")
    assert terms("Rechnungen", "de") == terms("Rechnung", "de")


def test_what_was_said_next_comes_with_a_match(index):
    talk = [memory("We tried a new restaurant.", 900), memory("Bo picked number 12.", 900)]
    stray = memory("Bo picked number 13.", 901)
    assert found(index(*talk, stray, *filler()), "new restaurant", budget=44) == [
        each.text for each in talk
    ]


def test_the_budget_holds_at_every_size(index):
    core = [memory(f"Rule {n} holds.", n, priority="constraint", disputed=True) for n in range(9)]
    built = index(*core, memory("Long. " * 300), memory("Spaced\n\n out.", project="p"), *filler())
    sizes = {budget: count_tokens(ask(built, budget=budget).text) for budget in range(-1, 1300, 7)}
    assert all(size <= max(budget, 0) for budget, size in sizes.items())
    assert all(size > budget - 25 for budget, size in sizes.items() if 50 < budget < 500)


def test_the_core_comes_first_and_cannot_crowd_out_the_search(index):
    constraint = memory("Never share passwords.", 999, priority="constraint")
    built = index(constraint, memory("Ada plays the oboe."), *filler(priority="strong"))
    recalled = found(built, "which instrument?", budget=120)
    assert recalled[0] == constraint.text
    assert recalled[-1] == "Ada plays the oboe."
    assert len(recalled) > 4


@pytest.mark.parametrize("budget", [70, 10_000])
def test_nothing_crosses_between_subjects(index, budget):
    ada, bo = memory("Ada drinks tea.", subject="ada"), memory("Bo drinks tea.", subject="bo")
    built = index(ada, bo, memory("Tea is free."), *filler())
    for subject, own in [("ada", [ada.text]), ("bo", [bo.text]), (None, []), ("", []), ("cy", [])]:
        teas = [text for text in found(built, "tea", subject, budget) if "tea" in text.lower()]
        assert sorted(teas) == [*own, "Tea is free."]
        seen, _ = built.listing(subject=subject, now=NOW, kind=None)
        assert [each.text for each in seen if each.subject] == own


def test_an_expired_memory_is_not_served(index):
    built = index(memory("Gone.", expires_at=NOW, priority="strong"), memory("Here."))
    assert found(built) == ["Here."]
    assert built.core(subject=None, now=NOW) == []
    assert built.listing(subject=None, now=NOW - timedelta(seconds=1), kind=None)[1] == 2


def test_filters_narrow_what_is_served(index):
    built = index(
        memory("A", project="shop", tech=("redis",)),
        memory("B", project="blog", kind="rule"),
        memory("C"),
    )
    assert found(built, project="Shop") == ["A", "C"]
    assert found(built, tech="Redis") == ["A"]
    assert found(built, kind=Kind.RULE) == ["B"]
    assert found(built, exclude={"A", "unknown"}) == ["B", "C"]
    assert found(built, tech="cobol") == []


def test_the_core_has_one_order_however_it_was_written(index):
    core = [memory("C", 5, priority="constraint"), *(memory(t, priority="strong") for t in "AB")]
    for order in (core, core[::-1]):
        assert index(*order, memory("D")).core(subject=None, now=NOW) == core


def test_rarity_counts_each_word_once_however_the_memories_are_cut_into_segments():
    texts = ["red kettle", "red ladder", "red oboe oboe"]
    said = [memory(text) for text in texts]

    def rarity(*cuts):
        segments = [segment_of(each, embed([m.text for m in each], MODEL)) for each in cuts]
        return Index(segments, MODEL)._columns(None).rarity

    # Only the noun is not shared by all three.
    assert rarity(said) == pytest.approx([np.log(3)] * 3)
    assert rarity(said[:1], said[1:]) == pytest.approx(rarity(said))


def test_a_blank_query_finds_the_newest_and_a_long_one_its_question(index):
    built = index(memory("Ada plays the oboe.", 900), memory("Newest."), *filler())
    assert found(built, " ")[0] == "Newest."
    assert "Ada plays the oboe." in found(built, "log \ud83d " * 50_000 + "who plays the oboe?")


def test_threads_share_an_index_whose_folder_is_gone(index, tmp_path):
    built = index(*filler())
    shutil.rmtree(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda thing: found(built, thing), THINGS * 4))
    assert answers == [found(built, thing) for thing in THINGS] * 4
    assert all(thing in " ".join(answer) for thing, answer in zip(THINGS, answers, strict=False))


def test_a_reader_imports_nothing_heavy():
    code = "import sys, memtend.recall.index; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"duckdb", "onnxruntime", "prefect", "scipy"}.isdisjoint(loaded)
