import io
import json
import os
import subprocess
import sys
import time

import pytest

from memtend.store.database import Store

pytestmark = pytest.mark.usefixtures("filled")

RULE = "Never run migrations on a Friday."


@pytest.fixture
def hook(memtend, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def hook(name, *options, corpus="team", expect=0, sent=None, **fields):
        event = {"hook_event_name": name, "session_id": "s1", "cwd": "/srv/billing", **fields}
        given = io.BytesIO(json.dumps(event).encode() if sent is None else sent)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(given))
        done = memtend("hook", "--corpus", corpus, *options, expect=expect)
        if not done.out:
            return done.err
        assert done.json["hookSpecificOutput"]["hookEventName"] == name
        return done.json["hookSpecificOutput"]["additionalContext"]

    return hook


@pytest.fixture
def transcript(memtend):
    def row(number, role, text):
        message = {"role": role, "content": text}
        ids = {"sessionId": "s1", "uuid": f"u{number}", "cwd": "/srv/billing"}
        return {"type": role, "message": message, **ids}

    return str(memtend.file([row(1, "user", RULE), row(2, "assistant", "Noted.")]))


def test_a_session_starts_with_its_own_projects_core(hook, memtend):
    rules = {"billing": "Round to cents.", "search": "Reindex at night."}
    memtend.load({"text": t, "project": p, "priority": "strong"} for p, t in rules.items())
    context = hook("SessionStart", source="startup")
    assert [part in context for part in ("force-push", "cents", "Reindex", "Tuesdays")] == [
        True, True, False, False,
    ]  # fmt: skip
    assert hook("SessionStart", source="resume") == ""
    assert hook("SessionStart", source="compact") == context
    assert "cents" not in hook("SessionStart", session_id="s2", cwd="/home/ana")


def test_a_prompt_gets_what_the_session_lacks_wherever_the_agent_has_gone(hook):
    hook("SessionStart")
    context = hook("UserPromptSubmit", prompt="When do we ship?", cwd="/srv/billing/src")
    assert "Tuesdays" in context
    assert "force-push" not in context
    assert "staging" not in context
    assert hook("UserPromptSubmit", prompt="When do we release?") == ""


def test_of_much_memory_a_prompt_gets_only_matches_and_they_count_as_use(hook, memtend):
    assert hook("UserPromptSubmit", "--budget", 60, prompt="Thanks!") == ""
    context = hook("UserPromptSubmit", "--budget", 60, prompt="Prepare the release notes.")
    assert [line for line in context.splitlines() if line.startswith("- ")] == [
        "- [billing] Releases go out on Tuesdays."
    ]
    silent = memtend.file([{"type": "system", "sessionId": "s1", "uuid": "u1"}])
    for path in ("never-written.jsonl", silent, memtend.file([])):
        assert hook("SessionEnd", "--wait", transcript_path=str(path)) == ""
    with Store(memtend.home).read() as tx:
        assert tx.rows("SELECT memory_id, recalls FROM store.uses") == [(memtend.id_of("Tues"), 1)]


def test_a_large_core_is_cut_to_what_claude_code_takes(hook, memtend):
    memtend.load({"text": f"Rule {n}: {'🐐' * 200}", "priority": "strong"} for n in range(30))
    context = hook("SessionStart")
    assert 9000 < len(context.encode("utf-16-le")) // 2 <= 10_000
    assert "force-push" in context


def test_a_person_gets_only_their_own(hook, memtend):
    context = hook("SessionStart", "--subject", "u1", corpus="people")
    assert "--subject" in hook("Stop", "--wait", corpus="people", expect=1)
    assert ("walnuts" in context, "ferries" in context) == (True, False)
    assert "--subject" in memtend("hook", "--print-settings", "--corpus", "people", expect=3).err


def test_the_printed_hooks_answer_with_no_model_and_hand_over_in_the_background(
    memtend, transcript, handed_over
):
    hooks = memtend("hook", "--print-settings", "--corpus", "team", "--subject", "it's me").json
    (memtend.folder / "typer.py").write_text("raise SystemExit(2)")

    def fire(name, env=(), **fields):
        [[hook]] = (entry["hooks"] for entry in hooks["hooks"][name])
        event = json.dumps({"hook_event_name": name, "session_id": "s1", **fields})
        given = {"input": event, "cwd": memtend.folder, "env": os.environ | dict(env)}
        return subprocess.run(
            hook["command"], shell=True, capture_output=True, text=True, check=True, **given
        )

    done = fire("UserPromptSubmit", {"PYTHONPROFILEIMPORTTIME": "1"}, prompt="Orders by day?")
    assert "orders table" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"duckdb", "onnxruntime", "polars", "tokenizers"}

    assert fire("Stop", transcript_path=transcript).stdout == ""
    deadline = time.monotonic() + 120
    while not handed_over() and time.monotonic() < deadline:
        time.sleep(0.3)
    [conversation] = handed_over()
    assert (conversation["project"], conversation["messages"][0]["content"]) == ("billing", RULE)


def test_a_hand_over_that_failed_is_reported_at_the_next_stop(hook, memtend, transcript):
    memtend("corpus", "disable", "team")
    hook("Stop", "--wait", transcript_path=transcript, expect=1)
    memtend("corpus", "enable", "team")
    assert "team is disabled" in hook("Stop", session_id="s2", expect=1)
    assert hook("Stop", session_id="s2") == ""


@pytest.mark.parametrize("name", ["SessionStart", "UserPromptSubmit", "Stop"])
def test_no_fault_exits_with_the_code_that_blocks(name, hook, memtend, transcript):
    def said(*options, **given):
        return hook(name, "--wait", *options, transcript_path=transcript, **given)

    assert "--budget" in said("--budget", "many", expect=3)
    assert "--frobnicate" in said("--frobnicate", expect=3)
    for sent in (b"", b"\xff{", b"[]"):
        assert "no hook event" in said(sent=sent, expect=3)
    assert "no corpus" in said(corpus="taem", expect=1)
    memtend.configure("not toml")
    assert "memtend.toml" in said(expect=1)


def test_an_event_that_is_not_ours_is_let_pass(hook):
    assert hook("PreToolUse") == ""
