"""Stored text cannot steer the terminal that shows it."""

import json
import os
import pty
import re
import subprocess
import sys

import pytest

TEXT = "Kilns \x1b]0;title\x07cool \x9b2J slowly."
CONTROLS = re.compile("[\x1b\x07\x9b]")


@pytest.fixture
def stored(memtend):
    memtend.load([TEXT])
    assert memtend.texts() == [TEXT]
    return memtend


def test_an_export_to_a_terminal_has_no_escapes(stored):
    screen, terminal = pty.openpty()
    command = ["memory", "export", "--corpus", "team", "--home", stored.home.root]
    subprocess.run([sys.executable, "-m", "memtend", *command], stdout=terminal, check=True)
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert "slowly" in shown
    assert not CONTROLS.search(shown)


def test_an_export_to_a_file_syncs_without_a_change(stored):
    path = stored.folder / "team.md"
    path.write_text(stored("memory", "export", "--corpus", "team").out)
    stored("memory", "sync", path, "--corpus", "team")
    assert stored.texts() == [TEXT]


def test_csv_has_no_escapes(stored):
    shown = stored("sql", "SELECT text, [text], {'t': text} FROM memories", "--csv").out
    assert shown.count("slowly") == 3
    assert not CONTROLS.search(shown)


def test_json_has_no_escapes_and_keeps_the_text(stored):
    exported = stored("memory", "export", "--corpus", "team", "--format", "jsonl").out
    queried = stored("sql", "SELECT text FROM memories", "--json").out
    assert json.loads(exported)["text"] == json.loads(queried)[0]["text"] == TEXT
    assert not CONTROLS.search(exported + queried)
