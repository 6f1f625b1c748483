import json
import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["langchain_agent", "openai_agent", "mem0_chat"])
def test_a_fact_reaches_the_users_next_thread_and_not_another_users(
    name, agent_model, tmp_path, monkeypatch, capsys
):
    example = str(EXAMPLES / f"{name}.py")
    monkeypatch.setattr(sys, "argv", [example, "--model", "scripted", "--home", str(tmp_path)])
    runpy.run_path(example, run_name="__main__")

    _, same_user, other_user = map(json.dumps, agent_model.requests)
    assert "allergic to sesame" in same_user
    assert "Noted." not in same_user, "It is the thread's history, and not memory."
    assert "sesame" not in other_user
    assert "You help people to cook." in same_user
    assert capsys.readouterr().out.count("agent: Noted.") == 3
