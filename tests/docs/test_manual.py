import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from docs import reference
from memtend.cli.commands.demo import EXAMPLE
from memtend.schemas.plan import Operation
from memtend.schemas.verdict import Refusal
from tests.support.product import Product

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in MANUAL
        for number, code in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
        )
    ]


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("manual"), ".memtend")
    product("import", EXAMPLE / "memories.jsonl", "--corpus", "team")
    return product


@pytest.mark.parametrize("query", [b for b in blocks("sql") if "CREATE" not in b.values[0]])
def test_the_sql_examples_run(example, query):
    assert isinstance(example("sql", query, "--json").json, list)


def test_the_view_on_a_team_s_own_table_can_be_read(memtend):
    [view] = [block.values[0] for block in blocks("sql") if "CREATE" in block.values[0]]
    path = memtend.folder / "analytics.duckdb"
    with duckdb.connect(path) as theirs:
        theirs.execute(
            """CREATE SCHEMA support;
               CREATE TABLE support.messages AS SELECT 7 AS ticket, 'user' AS who, 'Hello.' AS body,
                   TIMESTAMP '2026-03-02' AS sent_at, 'u1' AS customer_id, false AS internal"""
        )
        theirs.execute(view)
    assert "Hello." in memtend("redact", path, "--table", "support.for_memory").out


def test_the_python_examples_run(example):
    # One process, as starting one costs more than all the examples do.
    examples = [block.values[0] for block in blocks("python")]
    script = "".join(f"exec({code!r}, {{}})\n" for code in examples)
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=example.folder, capture_output=True, text=True
    )
    assert examples
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("settings", [b for b in blocks("toml") if "mcp_" not in b.values[0]])
def test_the_settings_examples_are_valid(memtend, settings):
    memtend.configure(settings)
    assert memtend.home.policy()


def test_the_commands_and_options_that_the_manual_shows_exist():
    known = {path: {o for p in c.params for o in p.opts} for path, c in reference.commands()}
    for block in blocks("sh"):
        for line in re.findall(r"^memtend [^#|\n]*", block.values[0], re.MULTILINE):
            [path] = [path for path in known if f"{line} ".startswith(f"{path} ")]
            assert set(re.findall(r" (--[a-z-]+)", line)) <= known[path], line


@pytest.mark.parametrize("page", reference.PAGES, ids=lambda page: page.stem)
def test_every_command_and_setting_is_documented(page):
    assert page.read_text() == reference.rendered(page), "Run `python -m docs.reference`."
    assert all(field.description for _, field in reference.settings())
    assert "|  |\n" not in page.read_text(), "An option has no help text."


def test_every_view_and_column_is_documented(example):
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*)", (ROOT / "docs/sql.md").read_text(), re.MULTILINE))
    columns = "SELECT table_name, column_name FROM duckdb_columns() WHERE schema_name = 'published'"
    for view, column in map(dict.values, example.sql(columns)):
        assert f"`{column}`" in rows[view], view


@pytest.mark.parametrize(("page", "values"), [("curation", Refusal), ("sql", Operation)])
def test_every_refusal_and_operation_is_explained(page, values):
    text = (ROOT / f"docs/{page}.md").read_text()
    assert [value for value in values if f"`{value}`" not in text] == []


@pytest.mark.parametrize("page", [*MANUAL, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in MANUAL[1:] if f"(docs/{page.name})" not in readme] == []
