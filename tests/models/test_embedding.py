import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from memtend.errors import InputError, MemtendError
from memtend.models.embedding import embed
from memtend.schemas.policy import Embedding
from memtend.store.database import Store

MODEL = Embedding().model


@pytest.fixture
def hub():
    """A hub that has no models, and the paths that it was asked for."""
    asked = []

    class Empty(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(404)

        def do_GET(self):
            self.do_HEAD()

    with HTTPServer(("127.0.0.1", 0), Empty) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def embed_in_new_process(model, endpoint):
    code = f"from memtend.models.embedding import embed; print(embed(['tea'], {model!r}).shape)"
    environment = os.environ | {"HF_ENDPOINT": endpoint, "NO_PROXY": "127.0.0.1"}
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=False
    )


def test_rows_have_unit_length_and_follow_meaning():
    cat, kitten, tax = vectors = embed(["a cat", "a small kitten", "income tax"], MODEL)
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)
    assert cat @ kitten > cat @ tax + 0.2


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
    cached = Path(try_to_load_from_cache(MODEL, "tokenizer.json")).parent
    shutil.copy(cached / "tokenizer.json", tmp_path)
    shutil.copy(cached / "onnx/model_quantized.onnx", tmp_path / "model.onnx")
    assert np.allclose(embed(["green tea"], str(tmp_path)), expected)


def test_a_wrong_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="neither a folder nor"):
        embed(["tea"], str(tmp_path / "missing"))
    with pytest.raises(InputError, match="ONNX weights"):
        embed(["tea"], str(tmp_path))
    (tmp_path / "tokenizer.json").write_text("{")
    (tmp_path / "model.onnx").write_text("")
    with pytest.raises(MemtendError, match="cannot be loaded"):
        embed(["tea"], str(tmp_path))


def test_a_cached_model_asks_the_hub_nothing(hub):
    endpoint, asked = hub
    embed(["tea"], MODEL)
    assert embed_in_new_process(MODEL, endpoint).stdout.strip() == "(1, 384)"
    assert asked == []


def test_a_model_that_cannot_be_downloaded_is_named(hub):
    endpoint, asked = hub
    failed = embed_in_new_process("nobody/nothing", endpoint)
    assert (
        "MemtendError: The embedding model nobody/nothing could not be downloaded" in failed.stderr
    )
    assert asked


def test_changing_the_model_embeds_everything_again(memtend, tmp_path):
    memtend.load(["Green tea is steeped for two minutes.", "Kilns cool slowly."])
    folder = shutil.copytree(
        Path(try_to_load_from_cache(MODEL, "tokenizer.json")).parent, tmp_path / "model"
    )
    memtend.configure(f"[embedding]\nmodel = '{folder}'")
    memtend("corpus", "enable", "team")
    with Store(memtend.home).read() as tx:
        assert tx.column("SELECT model FROM store.vectors") == [str(folder)] * 2
    assert "Green tea" in memtend("recall", "a hot drink", "--corpus", "team", "--budget", 45).out
