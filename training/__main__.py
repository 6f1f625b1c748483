"""`python -m training`: fit the heads anew, then measure them on the held-out examples."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import TypeVar

import numpy as np

from memtend.models.heads.weights import FOLDER, Weights
from training import (
    errand_head,
    figures,
    life_heads,
    made_up,
    pair_head,
    reading,
    risk_head,
    sentence_head,
    value_head,
)

_SEED = 0
_T = TypeVar("_T")


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("--measure", action="store_true", help="only measure the shipped heads")
    if not parser.parse_args().measure:
        chats, pairs = statements(), _every(reading.pairs, "pairs")
        lives, values = _every(reading.lives, "lives"), _every(reading.values, "values")
        sentences = sum(bool(example.label) for chat in chats for example in chat.examples)
        print(f"Fitting on {sentences:,} sentences and {len(pairs):,} pairs.", flush=True)
        _save("sentences", sentence_head.fit(chats, _every(reading.lead_ins, "lead-ins"), _SEED))
        _save("errands", errand_head.fit(_every(reading.errands, "errands"), chats))
        _save("pairs", pair_head.fit(pairs, lives, values, chats, _SEED))

        _save("values", value_head.fit(values, _SEED))
        _save("profile", life_heads.fit_profile(lives, values, chats, _SEED))
        lives += made_up.lives_of(values, _every(reading.questions, "questions"), Random(_SEED))
        _save("relevance", life_heads.fit_relevance(lives) | life_heads.fit_request_tokens(chats))
        _save("risks", risk_head.fit(_every(reading.risks, "risks"), chats, _SEED))

    held_out = reading.HERE / "held_out"
    print(*figures.of_sentences(list(reading.chats(held_out / "statements.txt"))), sep="\n")
    print(*figures.of_pairs(list(reading.pairs(held_out / "pairs.txt"))), sep="\n")
    print(*figures.of_risks(list(reading.risks(held_out / "risks.txt"))), sep="\n")


def statements() -> list[reading.ExampleChat]:
    of_lives = (chat for life in _every(reading.lives, "lives") for chat in life.as_chats())
    return [*_every(reading.chats, "statements"), *of_lives]


def _every(read: Callable[[Path], Iterable[_T]], folder: str) -> list[_T]:
    paths = sorted((reading.HERE / "examples" / folder).glob("*.txt"))
    return [example for path in paths for example in read(path)]


def _save(name: str, head: Weights) -> None:
    path = FOLDER / f"{name}.npz"
    small = {k: v.astype(np.float16) if v.dtype.kind == "f" else v for k, v in head.items()}
    np.savez_compressed(path, **small)
    print(f"Wrote {path.name}: {path.stat().st_size // 1000} kB.", flush=True)


if __name__ == "__main__":
    main()
