import ast
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent
PIPELINE = ("data_checks", "deployments", "flows", "schemas", "tasks")


def loaded_by(code):
    report = "; import sys; print(*{name.split('.')[0] for name in sys.modules})"
    done = subprocess.run(
        [sys.executable, "-c", code + report], capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_the_wheel_names_every_package_on_disk():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"][
        "packages"
    ]
    on_disk = {
        ".".join(marker.parent.relative_to(ROOT).parts).removeprefix("memtend.")
        for folder in ("memtend", *PIPELINE)
        for marker in (ROOT / folder).rglob("__init__.py")
    }
    assert {name.removeprefix("memtend.") for name in declared} == on_disk


def test_the_client_imports_neither_prefect_nor_great_expectations():
    assert not loaded_by("from memtend import Client") & {"prefect", "great_expectations"}


def test_the_base_install_needs_no_framework():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert [each for each in needed if each.startswith(("lang", "mem0", "openai-agents"))] == []
    loaded = loaded_by("import memtend.adapters.mem0, memtend.adapters.claude_code.handover")
    assert not loaded & {"agents", "langchain", "langchain_core", "langgraph", "mem0", "prefect"}


def test_help_imports_nothing_heavy():
    heavy = {"duckdb", "numpy", "pandas", "polars", "prefect", "openai", "fastapi", "mcp"}
    assert not loaded_by("import memtend.cli.app") & heavy


def test_no_two_classes_share_a_name():
    sources = (path for folder in ("memtend", *PIPELINE) for path in (ROOT / folder).rglob("*.py"))
    names = Counter(
        node.name.lstrip("_")
        for path in {path.resolve() for path in sources}
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []
