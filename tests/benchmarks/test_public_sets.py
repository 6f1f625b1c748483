import json

import pytest

from benchmarks import convert, judged, workload
from benchmarks.long_talk import Remembered
from memtend import Client
from tests.support.endpoint import Raw

DIALOGUE = {
    "sample_id": "d1",
    "conversation": {
        "speaker_a": "Ines",
        "session_1_date_time": "7:05 pm on 9 June, 2024",
        "session_1": [
            {"speaker": "Ines", "dia_id": "D1:1", "text": "Look!", "blip_caption": "a red kayak"}
        ],
        "session_2_date_time": "8:00 am on 1 July, 2024",
    },
    "qa": [
        {"question": "When did Ines get a kayak?", "answer": 2024, "category": 2},
        {"question": "What did Tom paddle?", "adversarial_answer": "a kayak", "category": 5},
    ],
}


def converted(folder, name, text):
    (folder / "download").write_text(text)
    convert.main([name, str(folder / "download"), str(folder)])
    return {path.stem: workload.read(path) for path in folder.rglob("*.jsonl")}


def test_locomo_becomes_sessions_and_the_questions_that_have_an_answer(tmp_path):
    files = converted(tmp_path, "locomo", json.dumps([DIALOGUE]))
    [[said]] = (session["messages"] for session in files["conversations"])
    assert (said["name"], said["content"]) == ("Ines", "Look! [photo: a red kayak]")
    assert said["timestamp"] == "2024-06-09T19:05:00+00:00"
    assert [each["answer"] for each in files["questions"]] == ["2024"]


def test_sick_gives_its_contradictions_and_presidio_its_spans(tmp_path):
    rows = ["sentence_A\tsentence_B\tentailment_label", "On\tOff\tCONTRADICTION", "Up\tIn\tNEUTRAL"]
    converted(tmp_path, "sick", "\n".join(rows))
    span = {"entity_type": "PERSON", "start_position": 0, "end_position": 4}
    files = converted(tmp_path, "presidio", json.dumps([{"full_text": "Ines", "spans": [span]}]))
    assert files["sick-contradictions"] == [{"a": "On", "b": "Off", "label": "conflict"}]
    assert files["pii-spans"][0]["spans"][0]["required"]
    with pytest.raises(SystemExit, match=r"Expected locomo10\.json"):
        converted(tmp_path, "locomo", "\n".join(rows))


def test_one_model_answers_from_the_recall_and_another_grades(memtend, model, monkeypatch):
    def answer(request):
        given = json.loads(request.user)
        if request.body["model"] == "gpt-4o-mini":
            return Raw("kayak" if "kayak" in given["notes"] else "Unknown")
        return Raw("Correct." if given["given_answer"] == given["right_answer"] else "WRONG")

    monkeypatch.setattr(model, "answer", answer)
    owned = [{"text": "Ines owns a kayak.", "subject": "d1"}]
    memtend.load(owned, "--privacy", "personal", corpus="talk")
    questions = [{"subject": s, "question": "Which boat?", "answer": "kayak"} for s in ("d1", "d2")]
    with Client(memtend.home.root) as client:
        figures = judged.accuracy(Remembered(client, questions, 1), "gpt-4o-mini", "grader")
        accuracy, tokens, dollars = (figure.value for figure in figures)
    assert accuracy == 0.5
    assert tokens * 0.15e-6 <= dollars <= tokens * 0.6e-6
