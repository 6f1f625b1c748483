"""Getting a model onto a machine, from a hub that the test runs."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import save

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "tea"]
WIDTH = 8
EMBEDDED = f"(1, {WIDTH})"


def tiny_model():
    shapes = {
        "embeddings.word_embeddings.weight": (len(WORDS), WIDTH),
        "embeddings.position_embeddings.weight": (512, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
        "embeddings.LayerNorm.weight": (WIDTH,),
        "embeddings.LayerNorm.bias": (WIDTH,),
    }
    dense = ["attention.self.query", "attention.self.key", "attention.self.value"]
    dense += ["attention.output.dense", "intermediate.dense", "output.dense"]
    for name in (*dense, "attention.output.LayerNorm", "output.LayerNorm"):
        shapes[f"encoder.layer.0.{name}.weight"] = (WIDTH, WIDTH) if name in dense else (WIDTH,)
        shapes[f"encoder.layer.0.{name}.bias"] = (WIDTH,)
    random = np.random.default_rng(0)
    config = {
        "model_type": "bert",
        "hidden_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "layer_norm_eps": 1e-12,
        "hidden_act": "gelu",
    }
    weights = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    return {
        "model.safetensors": save(weights),
        "config.json": json.dumps(config).encode(),
        "vocab.txt": "\n".join(WORDS).encode(),
    }


@pytest.fixture
def hub():
    state = SimpleNamespace(files=tiny_model(), asked=[], is_cutting=False)

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.asked.append(self.path)
            body = state.files.get(self.path.removeprefix("/acme/tiny/resolve/main/"))
            self.send_response(200 if body else 404)
            self.send_header("X-Repo-Commit", "1" * 40)
            self.send_header("Content-Length", str(len(body or b"")))
            if body:
                self.send_header("ETag", hashlib.sha256(body).hexdigest())
            else:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            return body or b""

        def do_GET(self):
            body = self.do_HEAD()
            if state.is_cutting and self.path.endswith("safetensors"):
                self.wfile.write(body[:100])
                state.process.kill()
            else:
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}"
        yield state
        server.shutdown()


@pytest.fixture
def start(hub, tmp_path):
    def embedding(model="acme/tiny", *, machine="one", folder="models"):
        code = f"from memtend.models.embedding import embed; print(embed(['tea'], {model!r}).shape)"
        hub.process = subprocess.Popen(
            [sys.executable, "-c", code],
            env=os.environ
            | {
                "HF_ENDPOINT": hub.url,
                "NO_PROXY": "127.0.0.1",
                "HF_HOME": str(tmp_path / machine),
                "MEMTEND_MODELS_DIR": str(tmp_path / folder),
            },
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        return hub.process

    return embedding


def test_two_processes_that_start_together_prepare_a_model_once(start):
    said = [process.communicate() for process in (start(), start())]
    assert [out.strip() for out, _ in said] == [EMBEDDED] * 2
    assert sum("Preparing the model acme/tiny" in err for _, err in said) == 1


def test_a_download_that_is_cut_off_is_done_again(hub, start):
    hub.is_cutting = True
    assert start().communicate()[0] == ""
    hub.is_cutting = False
    assert start().communicate()[0].strip() == EMBEDDED


def test_a_copied_folder_serves_a_machine_with_no_network(hub, start, tmp_path):
    start().communicate()
    (tmp_path / "models").rename(tmp_path / "copy")
    hub.asked.clear()
    assert start(machine="two", folder="copy").communicate() == (f"{EMBEDDED}\n", "")
    assert hub.asked == []


def test_whoever_may_read_a_prepared_model_may_read_its_weights(start, tmp_path):
    start().communicate()
    [prepared] = (each.parent for each in tmp_path.glob("models/*/*/model.onnx"))
    assert len({each.stat().st_mode for each in prepared.iterdir()}) == 1


def test_a_model_that_cannot_be_downloaded_is_named(start):
    _, said = start("nobody/nothing").communicate()
    assert "MemtendError: The model nobody/nothing could not be downloaded" in said


def test_damaged_weights_are_named(hub, start):
    hub.files["model.safetensors"] = b"not weights"
    assert "are damaged" in start().communicate()[1].splitlines()[-1]
