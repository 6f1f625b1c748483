import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from memtend.errors import InputError, MemtendError
from memtend.models.embedding import embed
from memtend.models.files import files_of
from memtend.schemas.policy import Embedding
from memtend.store.database import Store

MODEL = Embedding().model


def test_rows_have_unit_length_and_follow_meaning():
    cat, kitten, tax = vectors = embed(["a cat", "a small kitten", "income tax"], MODEL)
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)
    assert cat @ kitten > cat @ tax + 0.2


def test_a_translation_is_nearer_than_another_topic():
    ours, german, other = embed(["The dog is asleep.", "Der Hund schläft.", "Rents rose."], MODEL)
    assert ours @ german > 0.8 > 0.3 > ours @ other


def test_rows_come_in_the_order_of_the_texts_from_any_thread():
    texts = ["rain", "The invoice is due at the end of March.", "violin", "", "word " * 5000]
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda text: embed([text], MODEL), texts)))
    assert (embed(texts, MODEL) @ alone.T).argmax(axis=1).tolist() == [0, 1, 2, 3, 4]


def test_no_texts_and_broken_unicode_are_accepted():
    assert embed([], MODEL).shape == (0, 384)
    assert np.isfinite(embed(["half a pair \ud83d"], MODEL)).all()


def test_a_folder_serves_as_a_model(tmp_path):
    expected = embed(["green tea"], MODEL)
    shutil.copytree(files_of(MODEL).graph.parent, tmp_path, dirs_exist_ok=True)
    assert np.allclose(embed(["green tea"], str(tmp_path)), expected)


def test_a_wrong_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMTEND_MODELS_DIR", str(tmp_path / "prepared"))
    with pytest.raises(InputError, match="neither a folder nor"):
        embed(["tea"], str(tmp_path / "missing"))
    with pytest.raises(InputError, match="ONNX weights"):
        embed(["tea"], str(tmp_path))
    (tmp_path / "tokenizer.json").write_text("{")
    (tmp_path / "model.onnx").write_text("")
    with pytest.raises(MemtendError, match="cannot be loaded"):
        embed(["tea"], str(tmp_path))


def test_changing_the_model_embeds_everything_again(memtend, tmp_path):
    memtend.load(["Green tea is steeped for two minutes.", "Kilns cool slowly."])
    folder = shutil.copytree(files_of(MODEL).graph.parent, tmp_path / "model")
    memtend.configure(f"[embedding]\nmodel = '{folder}'")
    memtend("corpus", "enable", "team")
    with Store(memtend.home).read() as tx:
        assert tx.column("SELECT model FROM store.vectors") == [str(folder)] * 2
    assert "Green tea" in memtend("recall", "a hot drink", "--corpus", "team", "--budget", 45).out
