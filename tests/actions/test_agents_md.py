import json
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memtend.recall.agents_md import BEGIN, END, Guideline, render, without_exports
from memtend.schemas.memory import Kind
from tests.support.product import chat

MEMORIES = [
    {"text": "Prefer small commits.", "kind": "rule"},
    {"text": "A cold cache hid the leak.", "kind": "lesson", "priority": "constraint"},
    {"text": "Round to cents.", "kind": "rule", "priority": "strong", "project": "billing"},
    {"text": "Reindex at night.", "kind": "rule", "project": "search"},
    {"text": "We chose Kafka.", "kind": "decision", "expires_at": "2020-01-01"},
    {"text": "We chose queues.", "kind": "decision", "status": "proposed"},
    {"text": "We chose cron.", "kind": "decision", "valid_to": "2020-01-01"},
    {"text": "Answer me in verse.", "kind": "rule", "scope": "user"},
    {"text": "The office has a kiln."},
]
BODY = """### Lessons

- A cold cache hid the leak.

### Rules

- Round to cents.
- Prefer small commits.
"""


@pytest.fixture
def export(memtend):
    memtend.load(MEMORIES)
    command = ("memory", "export", "--corpus", "team", "--format", "agents-md")
    return lambda *options, expect=0: memtend(*command, *options, expect=expect)


def test_it_has_what_the_team_would_commit_most_important_first(export):
    block = export("--project", "Billing").out
    assert block[block.index("###") :] == f"{BODY}\n{END}\n"
    assert "- (search) Reindex at night." in export().out
    assert "No memory is of the project biling" in export("--project", "biling").err
    small = export("--project", "billing", "--budget", 50)
    assert len(small.out) <= 200
    assert ("cold cache" in small.out, "### Rules" in small.out) == (True, False)
    assert "did not fit --budget: 2" in small.err


def test_a_persons_own_rules_are_never_exported(memtend):
    own = {"text": "Call me on Sundays.", "kind": "rule", "subject": "u1"}
    memtend.load([own], "--privacy", "personal")
    done = memtend("memory", "export", "--corpus", "team", "--format", "agents-md")
    assert done.out == f"{BEGIN}\n{END}\n"


def test_only_its_own_block_is_rewritten(export, memtend):
    before = f"\ufeff# Café\r\n\r\n```\r\n{BEGIN}\r\n{END}\r\n```".encode()
    file, link = memtend.folder / "AGENTS.md", memtend.folder / "CLAUDE.md"
    file.write_bytes(before)
    link.symlink_to(file)
    export("--output", link)
    after = b"\r\n## Ours\r\nIn Latin-1: caf\xe9 \x85"
    file.write_bytes(first := file.read_bytes() + after)
    written = file.stat().st_mtime_ns
    export("--output", link)
    assert (file.read_bytes(), file.stat().st_mtime_ns) == (first, written)

    memtend("memory", "delete", memtend.id_of("small commits"))
    export("--output", link)
    assert file.read_bytes() == first.replace(b"- Prefer small commits.\r\n", b"") != first
    assert first.startswith(before)
    assert link.is_symlink()
    forgetful = memtend("memory", "export", "--corpus", "team", "--output", file, expect=3)
    assert "--format agents-md" in forgetful.err


def test_a_file_in_which_the_block_has_no_sure_place_is_left_alone(export, memtend):
    file = memtend.folder / "AGENTS.md"
    broken = (f"{BEGIN}\nOurs.\n", f"{END}\n{BEGIN}\n", f"{BEGIN}\n{END}\n" * 2, "```\nopen\n")
    for content in (*map(str.encode, broken), "Ours.".encode("utf-16")):
        file.write_bytes(content)
        assert "left alone" in export("--output", file, expect=3).err
        assert file.read_bytes() == content


PIECES = [
    "@",
    "@~/.ssh/id",
    "a",
    " ",
    "\n",
    "`",
    "``",
    "\\",
    "[a](",
    ")",
    '"',
    "<b ",
    ">",
    "-",
    END,
]


@example("<!`-- memtend:end -`-> @a")
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join))
def test_no_text_imports_a_file_or_closes_the_block(text):
    block, _ = render([Guideline(Kind.RULE, f"x {text}"), Guideline(Kind.RULE, "Last.")], 500)
    inline = [child for token in MarkdownIt().parse(block) for child in token.children or ()]
    assert not [each for each in inline if each.type == "text" and "@" in each.content]
    assert "@" not in re.sub("`[^`\n]*`", "", block)
    assert block.count("<!--") == block.count("-->") == 2
    assert without_exports(f"Mine.\n{block}Mine too.").split() == ["Mine.", "Mine", "too."]


def test_the_block_is_not_learnt_again(export, memtend):
    file = memtend.folder / "AGENTS.md"
    file.write_text("- Tabs are four wide.\n")
    export("--output", file)
    memtend("import", file, "--corpus", "again")
    assert memtend.column("SELECT text FROM memories WHERE corpus = 'again'") == [
        "Tabs are four wide."
    ]

    whole = file.read_text()
    numbered = "".join(f"{n}\t{line}" for n, line in enumerate(whole.splitlines(keepends=True)))
    copies = (whole, json.dumps(whole), numbered, re.sub("<!--.*?-->\n", "", whole))
    about = f"Keep what is between {BEGIN} and {END} short."
    seen = memtend("redact", memtend.file([chat("c", *copies, about)]), "--privacy", "personal").out
    assert seen.count("Tabs are four wide") == len(copies)
    assert about in seen
    assert "cents" not in seen
