import io
import runpy
import sys
from pathlib import Path

import pytest

from memtend.store.database import Store
from tests.support.endpoint import Raw

pytestmark = pytest.mark.usefixtures("filled")

EXAMPLE = Path(__file__).parents[2] / "examples" / "chat_loop.py"


def test_the_chat_loop_injects_hands_over_and_compacts(memtend, model, monkeypatch, capsys):
    persona = memtend.home.persona("team")
    persona.parent.mkdir(parents=True, exist_ok=True)
    persona.write_text("You are terse.")
    sent = []

    def answer(request):
        sent.append(request.body["messages"])
        persona.write_text("You are chatty.")
        return Raw(f"Reply {len(sent)}.")

    monkeypatch.setattr(model, "answer", answer)
    monkeypatch.setenv("MEMTEND_HOME", str(memtend.home.root))
    options = ["--model", "scripted", "--corpus", "team", "--compact-after", "4"]
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), *options])
    monkeypatch.setattr(sys, "stdin", io.StringIO("When do we release?\nAnd staging?\nThanks.\n"))
    runpy.run_path(str(EXAMPLE), run_name="__main__")

    assert capsys.readouterr().out == "Reply 1.\nReply 2.\nReply 4.\n"
    first, second, _, compacted = sent
    assert first[0] == second[0]
    assert first[0]["content"].startswith("You are terse.")
    assert "Tuesdays" in first[-1]["content"]
    assert compacted[0]["content"].startswith("You are chatty.")
    assert compacted[0]["content"].endswith("Reply 3.")
    with Store(memtend.home).read() as tx:
        [transcript] = tx.column("SELECT body FROM store.transcripts")
    assert "When do we release?" in transcript
    assert "Thanks." in transcript
    assert "Tuesdays" not in transcript
