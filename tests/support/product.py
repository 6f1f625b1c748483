"""Driving the `memtend` command, in this process, in a home of its own."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import count

from memtend.cli.app import invoke
from memtend.home import Home
from memtend.publish import analysts
from memtend.store.database import Store


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def chat(chat_id, *said, at="2026-03-02T09:00:00Z", **fields):
    """A native record in which the user says each text and the assistant answers "Noted."."""
    turns = [turn for text in said for turn in (("user", text), ("assistant", "Noted."))]
    messages = [
        {"id": f"m{n}", "role": role, "content": content, "timestamp": at}
        for n, (role, content) in enumerate(turns, start=1)
    ]
    return {"id": chat_id, "messages": messages, **fields}


class Product:
    def __init__(self, folder, home="home"):
        self.folder = folder
        self.home = Home(folder / home)
        self._names = count(1)

    def __call__(self, *arguments, expect=0):
        """Run a command and assert its exit code. `expect=None` accepts any."""
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            code = invoke([*map(str, arguments), "--home", str(self.home.root)])
        out.seek(0)
        result = Result(code, out.read(), err.getvalue())
        assert expect in (None, code), f"exit {code}, not {expect}:\n{result.out}\n{result.err}"
        return result

    def configure(self, toml):
        self.home.root.mkdir(exist_ok=True)
        self.home.settings.write_text(toml)

    def file(self, records):
        path = self.folder / f"input-{next(self._names)}.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    def run(self, conversations, *options, corpus="team", expect=0):
        path = self.file(conversations)
        return self("run", path, "--corpus", corpus, "--json", *options, expect=expect)

    def load(self, records, *options, corpus="team", expect=0):
        """Import texts or native records. It needs no Prefect, so it is the quick way to fill."""
        path = self.file({"text": each} if isinstance(each, str) else each for each in records)
        return self("import", path, "--corpus", corpus, "--json", *options, expect=expect)

    def consolidate(self, *options, corpus="team", expect=0):
        return self("consolidate", "--corpus", corpus, "--json", *options, expect=expect)

    def sql(self, query):
        columns, rows = analysts.query(self.home, query)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def column(self, query):
        return [row[0] for row in analysts.query(self.home, query).rows]

    def texts(self):
        return sorted(self.column("SELECT text FROM memories"))

    def id_of(self, text):
        [found] = [m["id"] for m in self.sql("FROM memories") if text in m["text"]]
        return found

    def rows_holding(self, text):
        """Compression can hide text from a search of the bytes, so the rows are searched too."""
        with Store(self.home).read() as tx:
            tables = tx.column("SHOW TABLES FROM store")
            search = "SELECT count(*) FROM store.{} AS whole WHERE contains(whole::VARCHAR, $text)"
            return {table for table in tables if tx.value(search.format(table), text=text)}

    def files_holding(self, text, folder=None):
        files = (path for path in (folder or self.home.root).rglob("*") if path.is_file())
        return sorted(path.name for path in files if text.encode() in path.read_bytes())
