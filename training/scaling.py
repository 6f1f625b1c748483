"""Heads are fitted on standardised features, but read them as the models give them."""

from sklearn.preprocessing import StandardScaler

from memtend.schemas.vectors import Vectors


def unscaled(
    name: str, weights: Vectors, bias: Vectors, scaler: StandardScaler
) -> dict[str, Vectors]:
    """A layer with the scaler folded into it. `weights` has a row for each feature."""
    folded = (weights.T / scaler.scale_).T
    return {name: folded, f"{name}_bias": bias - scaler.mean_ @ folded}
