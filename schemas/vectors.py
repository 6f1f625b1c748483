"""Sentence embeddings, as the store, the rules and the models pass them."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
