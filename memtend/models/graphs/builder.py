"""An ONNX graph in the making, with the layers that every transformer has."""

import shutil
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

INPUT = "input_ids"
# With all 8 bits, sums overflow on processors that have AVX2 and no VNNI.
_LARGEST_WEIGHT = 64
_WEIGHTS = "weights.bin"
_CONTRIB = "com.microsoft"


class Graph:
    """Methods take and return the names of values. Batches are never padded, so none masks."""

    def __init__(self, weights: Path, config: Mapping[str, Any]) -> None:
        self.config = config
        self._file = cast(Any, safe_open(weights, "numpy"))
        keys = self._file.keys()
        # A model with a head has its encoder under a prefix, such as "bert.".
        self._keys = {key.partition(".")[2]: key for key in keys}
        self._keys |= {key: key for key in keys}
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._quantised: dict[str, tuple[str, str]] = {}
        self._names = (f"v{number}" for number in count())

    def has(self, name: str) -> bool:
        return name in self._keys

    def weight(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._file.get_tensor(self._keys[name]), np.float32)

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(kind, names, [out := next(self._names)], **attributes))
        return out

    def length(self) -> str:
        return self.op("Shape", INPUT, start=1, end=2)

    def word_vectors(self) -> str:
        """Most of a multilingual model is this table, so it is kept in 8 bits too."""
        table = self.weight("embeddings.word_embeddings.weight")
        scales = np.maximum(table.max(axis=1), -table.min(axis=1)).clip(1e-12)[:, None] / 127
        table /= scales
        codes = self.op("Gather", table.round(out=table).astype(np.int8), INPUT)
        rows = self.op("Cast", codes, to=TensorProto.FLOAT)
        return self.op("Mul", rows, self.op("Gather", scales, INPUT))

    def dense(self, value: str, layer: str) -> str:
        """In integers. Each token has its own scale, so no text depends on others in its batch."""
        matrix = self.weight(f"{layer}.weight").T
        scales = np.abs(matrix).max(axis=0).clip(1e-12) / _LARGEST_WEIGHT
        codes = np.round(matrix / scales).astype(np.int8)
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        if value not in self._quantised:
            largest = self.op("ReduceMax", self.op("Abs", value), ints(-1))
            tokens = self.op("QuantizeLinear", self.op("Div", value, largest), step, zero)
            self._quantised[value] = tokens, largest
        tokens, largest = self._quantised[value]
        product = self.op(
            "MatMulIntegerToFloat", tokens, codes, step, scales, zero, domain=_CONTRIB
        )
        return self.op("Add", self.op("Mul", product, largest), self.weight(f"{layer}.bias"))

    def exact_dense(self, value: str, layer: str) -> str:
        product = self.op("MatMul", value, self.weight(f"{layer}.weight").T)
        return self.op("Add", product, self.weight(f"{layer}.bias"))

    def norm(self, value: str, layer: str) -> str:
        scale, shift = self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")
        epsilon = float(self.config["layer_norm_eps"])
        return self.op("LayerNormalization", value, scale, shift, epsilon=epsilon)

    def gelu(self, value: str) -> str:
        return self.op("Gelu", value, domain=_CONTRIB)

    def rest_of_layer(self, states: str, attended: str, layer: str) -> str:
        """What follows attention: two residual sums, around the feed-forward block."""
        mixed = self.op("Add", states, self.dense(attended, f"{layer}.attention.output.dense"))
        states = self.norm(mixed, f"{layer}.attention.output.LayerNorm")
        wide = self.gelu(self.dense(states, f"{layer}.intermediate.dense"))
        mixed = self.op("Add", states, self.dense(wide, f"{layer}.output.dense"))
        return self.norm(mixed, f"{layer}.output.LayerNorm")

    def save(self, path: Path, outputs: Mapping[str, str]) -> None:
        """The weights go in a file of their own, which processes map and share."""
        nodes = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        graph = helper.make_graph(
            self._nodes + nodes,
            "model",
            [helper.make_tensor_value_info(INPUT, TensorProto.INT64, ["texts", "tokens"])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        onnx.save(model, path, save_as_external_data=True, location=_WEIGHTS)
        # onnx makes that file private, but a models folder may serve several accounts.
        shutil.copymode(path, path.with_name(_WEIGHTS))

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, name := next(self._names)))
        return name


def ints(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)
