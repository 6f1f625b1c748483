import json
import zipfile

import pytest

from memtend import Client
from memtend.actions import erase as erasing
from memtend.actions.backups.backup import back_up
from memtend.store.database import Store
from tests.support.product import Product, chat

THEIRS = "The zeppelin hangar opens at dawn."
OTHERS = "Kilns cool slowly."


@pytest.fixture
def saved(memtend):
    """A backup of a home with two people in it."""
    memtend.configure("[forgetting]\nretention_days = 45\n")
    records = [{"text": THEIRS, "subject": "ann"}, {"text": OTHERS, "subject": "bob"}]
    memtend.load(records, "--privacy", "personal")
    memtend.home.folder("team").mkdir(parents=True, exist_ok=True)
    memtend.home.persona("team").write_text("Be brief.")
    memtend("backup", path := memtend.folder / "home.zip")
    return path


@pytest.fixture
def restored(tmp_path):
    return Product(tmp_path, "restored")


def receipt_of(product, target, name, corpus=None):
    home = product.home
    receipt = erasing.carry_out(home, erasing.request(home, target, name, corpus, "test"))
    (path := product.folder / "receipts" / f"{receipt.request_id}.json").parent.mkdir(exist_ok=True)
    path.write_text(receipt.model_dump_json())
    return path


def rewritten(path, name, change):
    with zipfile.ZipFile(path) as archive:
        files = {each: archive.read(each) for each in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for each, content in (files | {name: change(files[name])}).items():
            archive.writestr(each, content)


def test_a_restored_home_is_whole_and_serves_at_once(memtend, saved, restored):
    result = restored("restore", saved)
    assert "No --receipts" in result.err
    assert restored.sql("FROM audit_log") == memtend.sql("FROM audit_log")
    assert restored.home.persona("team").read_text() == "Be brief."
    assert restored.home.policy().forgetting.retention_days == 45
    with Client(restored.home.root) as client:
        assert THEIRS in client.recall("hangar", corpus="team", subject="ann").text
    assert (saved.stat().st_mode & 0o77, restored.home.private.stat().st_mode & 0o77) == (0, 0)
    assert "not empty" in restored("restore", saved, expect=3).err


def test_erasures_since_the_backup_are_made_again_from_their_receipts(pipeline, saved, restored):
    pipeline.load(["Glaze is mixed on Mondays."], corpus="studio")
    receipt_of(pipeline, "subject", "before the backup")
    pipeline("backup", saved)
    receipt_of(pipeline, "corpus", "studio", "studio")
    receipt_of(pipeline, "subject", "cy", "team")
    printed = pipeline("erase", "--subject", "ann", "--yes").out
    (receipts := pipeline.folder / "receipts").joinpath("ticket.txt").write_text(printed)

    done = restored("restore", saved, "--receipts", receipts, "--json").json
    assert [each["removed"].get("memories") for each in done["erasures"]] == [1, None, 1]
    assert restored.texts() == [OTHERS]
    assert (restored.rows_holding("zeppelin"), restored.files_holding("zeppelin")) == (set(), [])
    old = [{"text": THEIRS, "subject": who, "created_at": "2020-01-01"} for who in ("ann", "cy")]
    assert restored.load(old).json["reading"]["kept_out"] == 2


def test_a_backup_made_in_mid_run_restores_to_a_home_that_finishes_the_work(
    pipeline, model, restored
):
    path = pipeline.folder / "home.zip"
    model.script["curate"] = lambda _: back_up(pipeline.home, path) and None
    pipeline.run([chat("a", OTHERS)])
    model.script.clear()
    restored("restore", path)
    assert (restored.texts(), restored.column("SELECT status FROM runs")) == ([], ["crashed"])
    restored("run", "--corpus", "team")
    assert restored.texts() == [OTHERS]


def test_a_backup_holds_no_bytes_of_an_erasure_that_is_under_way(memtend, saved, restored):
    erasing.request(memtend.home, "subject", "ann", None, "test")
    assert "memtend.duckdb" in memtend.files_holding("zeppelin")
    back_up(memtend.home, saved)
    with zipfile.ZipFile(saved) as archive:
        assert b"zeppelin" not in archive.read("store/memtend.duckdb")
    assert len(restored("restore", saved, "--json").json["erasures"]) == 1


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("harm", "code"),
    [
        (flip_a_byte, 3),
        (lambda path: path.write_bytes(path.read_bytes()[:-200]), 3),
        (lambda path: rewritten(path, "store/key", lambda key: b"ab" * 32), 4),
    ],
)
def test_a_damaged_backup_restores_nothing(saved, restored, harm, code):
    harm(saved)
    assert "Nothing was restored" in restored("restore", saved, expect=code).err
    assert not list(restored.home.root.glob("*"))


def test_a_receipt_that_cannot_be_used_restores_nothing(memtend, saved, restored, tmp_path):
    elsewhere = Product(tmp_path, "elsewhere")
    elsewhere.load([OTHERS])
    foreign = receipt_of(elsewhere, "subject", "ann")
    assert "another home" in restored("restore", saved, "--receipts", foreign, expect=3).err
    foreign.write_text(json.dumps({"request_id": "of an earlier release"}))
    assert "no receipt's code" in restored("restore", saved, "--receipts", foreign, expect=3).err
    assert not restored.home.exists()


def test_a_backup_replaces_no_other_file_and_no_good_backup_with_a_broken_one(memtend, saved):
    (notes := memtend.folder / "notes.txt").write_text("Mine.")
    for target in (notes, memtend.home.root / "in.zip", memtend.folder / "no" / "folder.zip"):
        memtend("backup", target, expect=3)
    good = saved.read_bytes()
    with Store(memtend.home).write() as tx:
        tx.execute("DELETE FROM store.audit WHERE seq = 1")
    assert "entry 1 is missing" in memtend("backup", saved, expect=4).err
    assert (saved.read_bytes(), notes.read_text()) == (good, "Mine.")
