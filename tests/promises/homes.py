"""Writes a small home in the current format: `python -m tests.promises.homes`.

Run it once, when a new format is released. The archives of earlier formats are never rewritten.
"""

import json
import os
import tarfile
import tempfile
from pathlib import Path

from memtend import Client
from memtend.deployments.connection import prefect_session
from memtend.home import Home
from memtend.store.database import Store
from memtend.store.migrate import MIGRATIONS
from tests.support.endpoint import Endpoint
from tests.support.product import Product, chat

HERE = Path(__file__).parent
# Nothing in the home may age out, however much later it is opened.
SETTINGS = """\
[forgetting]
ttl_days = { info = 36500, preference = 36500 }
half_life_days = false
retention_days = 36500
snapshot_days = 36500
"""
LEARNT = chat("c1", "We always pin images by digest, because tags move.", subject="ann")
ERASED = chat("c2", "Never park the zeppelin outside, because it rusts.", subject="bob")
WAITING = chat("c3", "We never deploy on Fridays, because nobody is on call.", subject="cy")
DISPUTED = ["Sessions time out after 15 minutes.", "Sessions time out after 50 minutes."]
CORE = "Customer data stays in the EU region."


def views(product):
    names = product.column("SELECT view_name FROM duckdb_views() WHERE NOT internal")
    return {name: product("sql", f"FROM {name} ORDER BY ALL", "--json").json for name in names}


def fill(product):
    product.configure(SETTINGS)
    product.load([*DISPUTED, "Kilns cool slowly.", "kilns cool slowly"])
    product("memory", "add", CORE, "--corpus", "team", "--priority", "constraint")
    product.run([LEARNT, ERASED])
    merged = product.consolidate().json["run_id"]
    product("erase", "--subject", "bob", "--yes")
    planned = product.run(
        [chat("c4", "We always purge the cache by tag, since it is safer.")], "--dry-run"
    )
    with Endpoint() as model:
        os.environ |= {"MEMTEND_MODEL": "scripted", "OPENAI_BASE_URL": model.url}
        said = chat("p1", "I keep bees.", subject="ann")
        product.run([said], "--privacy", "personal", corpus="people")
        del os.environ["MEMTEND_MODEL"], os.environ["OPENAI_BASE_URL"]

    product.home.persona("team").parent.mkdir(parents=True, exist_ok=True)
    product.home.persona("team").write_text("Be brief.\n")
    with Client(product.home.root) as client:
        prefix = client.session("chat", corpus="team").prefix()
        client.recall("sessions", corpus="team")
        client.submit([WAITING], corpus="team")
    token = product("token", "create", "reader", "--corpus", "team", "--role", "read", "--json")
    product("corpus", "enable", "team")
    return {
        "merged": merged,
        "planned": planned.json["run_id"],
        "prefix": prefix,
        "token": token.json["secret"],
        "views": views(product),
    }


def _nameless(entry):
    left_out = {"prefect", "locks"}.intersection(entry.name.split("/"))
    return None if left_out else entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    os.environ["LOGNAME"] = "example"
    with tempfile.TemporaryDirectory() as scratch:
        product = Product(Path(scratch))
        with prefect_session(Store.create(Home(Path(scratch) / "server")).home):
            (product.folder / "expected.json").write_text(json.dumps(fill(product)))
        with tarfile.open(HERE / f"format-{len(MIGRATIONS)}.tar.xz", "x:xz") as archive:
            for name in ("home", "expected.json"):
                archive.add(product.folder / name, name, filter=_nameless)
