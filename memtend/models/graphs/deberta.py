"""DeBERTa v3 with a sequence classifier, whose attention also weighs how far apart tokens are."""

import math

import numpy as np
from numpy.typing import NDArray

from memtend.models.graphs.builder import Graph, ints

MAX_TOKENS = 256


def outputs(graph: Graph) -> dict[str, str]:
    """The `logits`, and the `pooled` state that they are read from."""
    states = graph.norm(graph.word_vectors(), "embeddings.LayerNorm")
    attention = _Attention(graph)
    layers = {}
    for number in range(graph.config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        attended = attention.of(states, f"{layer}.attention.self")
        layers[f"layer_{number + 1}"] = states = graph.rest_of_layer(states, attended, layer)
    first = graph.op("Gather", states, np.array(0, np.int64), axis=1)
    pooled = graph.gelu(graph.exact_dense(first, "pooler.dense"))
    return {"logits": graph.exact_dense(pooled, "classifier"), "pooled": pooled, **layers}


class _Attention:
    def __init__(self, graph: Graph) -> None:
        self._graph, config = graph, graph.config
        self._heads = config["num_attention_heads"]
        self._scale = np.array(1 / math.sqrt(3 * config["hidden_size"] / self._heads), np.float32)
        self._distances = _normed_distances(graph)

        # A text of n tokens needs only the 2n distances around the middle of the table.
        length, middle = graph.length(), ints(config["position_buckets"])
        self._window = graph.op("Sub", middle, length), graph.op("Add", middle, length), ints(2)
        square = graph.op("Concat", length, length, axis=0)
        table = _buckets(config["position_buckets"], config["max_position_embeddings"])
        buckets = graph.op("Add", graph.op("Slice", table, ints(0, 0), square), length)
        texts = graph.op("Shape", "input_ids", start=0, end=1)
        shape = graph.op("Concat", texts, ints(self._heads), square, axis=0)
        self._from_query = graph.op("Expand", buckets, shape)
        self._from_key = self._flipped(self._from_query)

    def of(self, states: str, layer: str) -> str:
        op = self._graph.op
        query, key, value = (
            self._by_head(self._graph.dense(states, f"{layer}.{part}_proj"))
            for part in ("query", "key", "value")
        )
        scores = op(
            "Sum",
            op("MatMul", query, self._flipped(key)),
            self._by_distance(query, f"{layer}.key_proj", self._from_query),
            self._flipped(self._by_distance(key, f"{layer}.query_proj", self._from_key)),
        )
        mixed = op("MatMul", op("Softmax", op("Mul", scores, self._scale), axis=-1), value)
        return op("Reshape", op("Transpose", mixed, perm=[0, 2, 1, 3]), ints(0, 0, -1))

    def _by_distance(self, tokens: str, projection: str, buckets: str) -> str:
        graph = self._graph
        table = self._distances @ graph.weight(f"{projection}.weight").T
        table += graph.weight(f"{projection}.bias")
        by_head = table.reshape(len(table), self._heads, -1).transpose(1, 2, 0)
        scores = graph.op("MatMul", tokens, graph.op("Slice", by_head, *self._window))
        return graph.op("GatherElements", scores, buckets, axis=-1)

    def _by_head(self, value: str) -> str:
        split = self._graph.op("Reshape", value, ints(0, 0, self._heads, -1))
        return self._graph.op("Transpose", split, perm=[0, 2, 1, 3])

    def _flipped(self, value: str) -> str:
        return self._graph.op("Transpose", value, perm=[0, 1, 3, 2])


def _normed_distances(graph: Graph) -> NDArray[np.float32]:
    table = graph.weight("encoder.rel_embeddings.weight")
    table -= table.mean(axis=1, keepdims=True)
    table /= np.sqrt(table.var(axis=1, keepdims=True) + graph.config["layer_norm_eps"])
    table *= graph.weight("encoder.LayerNorm.weight")
    table += graph.weight("encoder.LayerNorm.bias")
    return table


def _buckets(count: int, farthest: int) -> NDArray[np.int64]:
    """For each two tokens, their distance: exact when near, and on a log scale beyond."""
    places, near = np.arange(MAX_TOKENS), count // 2
    distance = places[:, None] - places[None, :]
    size = np.abs(distance).clip(near)
    far = np.ceil(np.log(size / near) / np.log((farthest - 1) / near) * (near - 1)) + near
    return np.where(size > near, far * np.sign(distance), distance).astype(np.int64)
