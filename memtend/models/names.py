"""People's names in English text, by a recognition model."""

from itertools import groupby

from memtend.models.files import NAMES
from memtend.models.heads.weights import softmax
from memtend.models.transformer import transformer

# The model's classes for the first word of a person's name, and for a later one.
_BEGINS, _CONTINUES = 3, 4


def people_in(text: str) -> list[tuple[int, int, float]]:
    """Each name's start and end, with the model's mean confidence in its words."""
    model = transformer(NAMES)
    tokens = model.tokenize(text)
    shares = softmax(model.run([tokens.ids], ["logits"])[0][0])
    names: list[list[tuple[int, int, float]]] = []
    in_a_name = False
    for word, group in groupby(range(len(shares)), tokens.word_ids.__getitem__):
        pieces = list(group)
        # The model was taught on each word's first piece.
        found = int(shares[pieces[0]].argmax())
        if is_name := word is not None and found in (_BEGINS, _CONTINUES):
            start, end = tokens.offsets[pieces[0]][0], tokens.offsets[pieces[-1]][1]
            # It often takes the hyphen of a double name for the name's end.
            hyphenated = names and text[names[-1][-1][1] : start] == "-"
            if not hyphenated and (found == _BEGINS or not in_a_name):
                names.append([])
            names[-1].append((start, end, float(shares[pieces[0], found])))
        in_a_name = is_name
    return [(words[0][0], words[-1][1], sum(w[2] for w in words) / len(words)) for words in names]
