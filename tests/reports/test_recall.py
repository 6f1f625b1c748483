import pytest

from memtend.store.database import Store

PORT = {"question": "Which port does the ledger use?", "answer": 7410}
UNKNOWN = {"question": "Who approves discounts?", "answer": "the head of sales"}


@pytest.fixture
def ledger(memtend):
    said = {"text": "The ledger listens on port 7410.", "created_at": "2025-03-14"}
    memtend.load([said, "The quota is 12,000 rows for each café."])
    return memtend


def score(memtend, questions, *options):
    path = memtend.file(questions)
    return memtend("assess", "recall", path, "--json", *options, expect=None).json


def test_the_score_comes_with_its_cost_and_counts_as_no_use(ledger):
    result = score(ledger, [PORT, UNKNOWN], "--price", 2)
    tokens = sum(attempt["tokens"] for attempt in result["attempts"])
    assert (result["exit_code"], result["score"]) == (2, {"value": 0.5, "basis": "measured"})
    assert result["tokens_per_correct_answer"]["value"] == tokens > 0
    assert result["usd_per_correct_answer"]["value"] == pytest.approx(tokens * 2 / 1e6)
    assert score(ledger, [PORT])["usd_per_correct_answer"]["value"] is None
    with Store(ledger.home).read() as tx:
        assert tx.rows("FROM store.recalls") == tx.rows("FROM store.uses") == []


def test_an_answer_must_be_there_whole(ledger):
    answers = {
        "12000 rows": True,
        ("port 80", "port 7410"): True,
        "14 March 2025": True,
        "port 741": False,
        "14": False,
        "remembered notes": False,
    }
    result = score(ledger, [{"question": "What is known?", "answer": each} for each in answers])
    assert [attempt["correct"] for attempt in result["attempts"]] == list(answers.values())


def test_yes_and_no_are_left_out_and_counted(ledger):
    result = score(ledger, [PORT, {"question": "Is there a ledger?", "answer": "Yes."}])
    assert (result["questions"]["value"], result["exit_code"]) == (1, 0)
    assert any("Left out" in note for note in result["notes"])


def test_each_question_sees_only_its_subject(memtend):
    memtend.load([{"text": "Drinks rooibos.", "subject": "ada"}], "--privacy", "personal")
    asked = {"question": "Which drink?", "answer": "rooibos"}
    result = score(memtend, [asked, asked | {"subject": "bo"}], "--subject", "ada")
    assert [attempt["correct"] for attempt in result["attempts"]] == [True, False]


def test_a_spreadsheet_s_table_is_read(ledger, tmp_path):
    table = tmp_path / "questions.csv"
    table.write_bytes('Checks\r\n\r\nQuestion;Answer\r\n"For; what?";café\r\n'.encode("cp1252"))
    assert "--encoding" in ledger("assess", "recall", table, expect=3).err
    result = ledger("assess", "recall", table, "--encoding", "cp1252", "--json").json
    assert [(a["question"], a["correct"]) for a in result["attempts"]] == [("For; what?", True)]


def test_a_question_with_no_answer_is_named_by_its_line(memtend):
    path = memtend.file([PORT, {"question": "And this?"}])
    assert "line 2: it has no answer" in memtend("assess", "recall", path, expect=3).err


def test_the_sample_needs_no_home_and_shows_its_miss(memtend):
    assert "Who approves discounts?" in memtend("assess", "recall", "--sample").out
    assert not memtend.home.root.exists()
