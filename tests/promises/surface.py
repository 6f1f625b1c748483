"""The public surface, a line for each promise. `python -m tests.promises.surface` adds to it."""

import asyncio
import inspect
import tempfile
from pathlib import Path

from docs import reference
from memtend import AsyncClient, Client, errors
from memtend.actions.review import Settlement
from memtend.actions.suggest import Suggestion
from memtend.client.session import Session
from memtend.deployments.definitions import definitions
from memtend.schemas.erasure import Receipt
from memtend.schemas.live import Learnt, MemoryChange, MemoryPage, StoredMemory
from memtend.schemas.recall import Recall, Recalled
from memtend.schemas.run import Estimate, Reading, RunSummary, Spent, Verification
from memtend.server.app import build_app
from memtend.server.mcp.tools import build_server
from tests.support.product import Product

SNAPSHOT = Path(__file__).with_name("surface.txt")
RESULTS = (
    Recall,
    Recalled,
    Reading,
    Suggestion,
    RunSummary,
    Spent,
    Estimate,
    Receipt,
    Verification,
    Settlement,
    StoredMemory,
    MemoryPage,
    MemoryChange,
    Learnt,
)


def surface(folder):
    product = Product(folder)
    product.load(["Kilns cool slowly."])
    parts = (_commands(), _python(), _flows(), _views(product), _doors(product))
    return {line for part in parts for line in part}


def _commands():
    yield from (f"exit {code.name} {code.value}" for code in errors.Exit)
    yield from (f"setting {name}" for name, _ in reference.settings())
    for path, command in reference.commands():
        for parameter in command.params:
            yield f"command {path} {parameter.opts[0]}"
            for choice in reference.choices_of(parameter):
                yield f"command {path} {parameter.opts[0]} {choice}"


def _python():
    for owner in (Client, AsyncClient, Session):
        for name, method in inspect.getmembers(owner, inspect.isfunction):
            if not name.startswith("_") or (name == "__init__" and owner is not Session):
                yield from _parameters(f"python {owner.__name__}.{name}", method)
    for result in RESULTS:
        yield from (f"field {result.__name__}.{name}" for name in result.model_fields)
    for name in ("MemtendError", "InputError", "NotFoundError", "GateError", "TransientError"):
        yield f"error {name} {getattr(errors, name).exit_code.value}"


def _parameters(label, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        position = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        need = "required" if parameter.default is parameter.empty else "optional"
        yield f"{label} {parameter.name} {position} {need}"


def _flows():
    from prefect.utilities.importtools import import_object

    for definition in definitions():
        flow = import_object(definition.entrypoint)
        yield from _parameters(f"flow {flow.name} {definition.entrypoint}", flow.fn)


def _views(product):
    query = """SELECT table_name, column_name, data_type FROM duckdb_columns()
               WHERE schema_name = 'published'"""
    yield from (f"view {' '.join(row.values())}" for row in product.sql(query))
    as_of = product.sql("DESCRIBE FROM memories_as_of(now())")
    yield from (f"macro memories_as_of {row['column_name']}" for row in as_of)


def _doors(product):
    described = build_app(product.home).openapi()
    for path, methods in described["paths"].items():
        yield from (f"route {method.upper()} {path}" for method in methods)
    for name, schema in described["components"]["schemas"].items():
        yield from (f"body {name}.{field}" for field in schema.get("properties", ()))
    tools = build_server(Client(product.home.root), lambda _: None, may_write=True)
    for tool in asyncio.run(tools.list_tools()):
        yield from (f"tool {tool.name} {name}" for name in tool.input_schema["properties"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        # What has been promised is never dropped from the file.
        promised = SNAPSHOT.read_text().splitlines() if SNAPSHOT.exists() else []
        SNAPSHOT.write_text("\n".join(sorted({*promised, *surface(Path(scratch))})) + "\n")
