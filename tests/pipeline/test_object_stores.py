"""Reading a bucket of a real S3 server."""

import gzip
import io
import json
import sys
import tempfile
import zipfile

import polars
import pytest
from prefect.blocks.system import Secret

from memtend.errors import InputError
from memtend.flows.curate import curate_corpus
from memtend.flows.sweep import sweep
from memtend.sources.connectors import objects
from memtend.sources.connectors.urls import SourceError
from memtend.sources.reader import Reader
from tests.support.prefect import CHATS
from tests.support.product import chat
from tests.support.services import PASSWORD, SECRET_KEY


def log(chat_id, *said):
    return json.dumps(chat(chat_id, *said or ["Hello."])) + "\n"


def ids(*urls):
    return sorted(each.id for each in Reader().conversations(urls))


def test_a_key_a_prefix_and_a_glob_are_read_with_no_copy_on_disk(bucket, monkeypatch):
    table, archive = io.BytesIO(), io.BytesIO()
    polars.DataFrame({"chat": "b", "role": ["user"], "text": "Hi"}).write_parquet(table)
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("inside.jsonl", log("c"))
    bucket.put("day=1/a.jsonl.gz", gzip.compress(log("a").encode()))
    bucket.put("day=2/b.parquet", table.getvalue())
    bucket.put("day=2/_SUCCESS", "")
    bucket.put("c.zip", archive.getvalue())
    bucket.put(".staging/d.jsonl", log("d"))
    monkeypatch.delattr(tempfile, "TemporaryDirectory")
    assert ids(bucket.url) == ids(f"{bucket.url}/") == ["a", "b", "c"]
    assert ids(f"{bucket.url}/day=*") == ["a", "b"]
    assert ids(f"{bucket.url}/**/*.gz", f"{bucket.url}/c.zip") == ["a", "c"]
    with pytest.raises(InputError, match="nothing is there"):
        ids(f"{bucket.url}/day=3")


@pytest.mark.parametrize("is_configured", [True, False])
def test_only_new_or_changed_objects_are_read(bucket, memtend, extraction, is_configured):
    memtend.configure(f"sources = ['{bucket.url}']")
    paths = [] if is_configured else [bucket.url]
    bucket.put("a", log("a"))
    bucket.put("b", log("b"))
    assert [extraction(*paths).read for _ in range(2)] == [2, 0]
    bucket.put("_SUCCESS", "")
    assert extraction(*paths).read == 0
    bucket.put("b", log("b", "Howdy."))
    bucket.put("c", log("c"))
    assert [extraction(*paths).read for _ in range(2)] == [2, 0]


def test_an_object_that_could_not_be_fetched_is_tried_again(bucket, memtend, extraction):
    memtend.configure(f"sources = ['{bucket.url}']")
    bucket.put("a", log("a"))

    def lost(download, _):
        raise SourceError("a", "the connection was reset")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(objects._Download, "readinto", lost)
        assert len(extraction().unreadable) == 1
    assert extraction().read == 1


def test_keys_are_not_repeated_when_refused_or_in_the_url(bucket, memtend, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-guess")
    for url, advice in ((bucket.url, "denied"), ("s3://key:wrong/guess@logs/a", "environment")):
        refused = memtend("run", url, "--corpus", "c", expect=3).err
        assert advice in refused
        assert "guess" not in refused


@pytest.mark.parametrize(
    ("scheme", "driver", "extra"), [("gs", "gcsfs", "gcs"), ("az", "adlfs", "azure")]
)
def test_a_missing_driver_is_named(scheme, driver, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(InputError, match=rf"{driver} is missing.*memtend\[{extra}\]"):
        Reader().check([f"{scheme}://logs/a"])


def test_the_sweep_finds_new_rows_and_objects_with_credentials_from_blocks(
    bucket, postgres_table, pipeline, model, api, deployed, monkeypatch
):
    for variable in ("PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "AWS_ACCESS_KEY_ID"):
        monkeypatch.delenv(variable)
    Secret(value=PASSWORD).save(f"{deployed.name}-db")
    Secret(value=bucket.options).save(f"{deployed.name}-s3")
    pipeline.configure(
        f"""sources = ["{bucket.url}", "{postgres_table.url}"]
            [read]
            table = "{postgres_table.name}"
            cursor = "id"
            credential_blocks.s3 = "{deployed.name}-s3"
            credential_blocks.postgresql = '{deployed.name}-db'"""
    )
    bucket.put("a", json.dumps(CHATS[0]))
    assert pipeline("run", "--corpus", "team", "--json").json["reading"]["read"] == 1
    assert "Started" not in str(sweep(pipeline.home.root, deployed.name))

    bucket.put("b", json.dumps(CHATS[1]))
    postgres_table.add((1, "x", "user", "Hi.", None, "u"), (2, "x", "bot", "Hello.", None, "u"))
    assert pipeline("run", "--corpus", "team", "--estimate", "--json").json["conversations"] == 2
    started = sweep(pipeline.home.root, deployed.name)["team"][0]
    assert started == "Started curate (new or changed files: 1, tables with new rows: 1)."
    [queued] = [run for run in api.runs(pipeline.home) if run["state_type"] == "SCHEDULED"]
    assert curate_corpus(**queued["parameters"]).conversations == {"curated": 2}
    for secret in (PASSWORD, SECRET_KEY):
        assert secret not in json.dumps(api.runs(pipeline.home))
        assert pipeline.files_holding(secret) == []
