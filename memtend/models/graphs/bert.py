"""BERT and RoBERTa, for one text at a time."""

from memtend.models.graphs.builder import Graph, ints

_PARTS = ("query", "key", "value")


def outputs(graph: Graph) -> dict[str, str]:
    """The last layer's `states`, each `layer_N`, and a token classifier's `logits`."""
    config = graph.config
    # RoBERTa counts positions from after its padding token.
    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    places = graph.weight("embeddings.position_embeddings.weight")[first:]
    places = places + graph.weight("embeddings.token_type_embeddings.weight")[0]
    used = graph.op("Slice", places, ints(0), graph.length(), ints(0))
    states = graph.norm(graph.op("Add", graph.word_vectors(), used), "embeddings.LayerNorm")

    layers = {}
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = (graph.dense(states, f"{layer}.attention.self.{p}") for p in _PARTS)
        heads = config["num_attention_heads"]
        attended = graph.op("MultiHeadAttention", *parts, num_heads=heads, domain="com.microsoft")
        layers[f"layer_{number + 1}"] = states = graph.rest_of_layer(states, attended, layer)
    if graph.has("classifier.weight"):
        return {"logits": graph.exact_dense(states, "classifier")}
    return {"states": states, **layers}
