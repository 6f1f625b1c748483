"""The examples can be read, and the shipped heads tell what they were fitted to tell."""

import pytest

from memtend.models.embedding import embed
from memtend.models.files import ENCODER
from memtend.models.heads.profile import profile_scores
from memtend.models.heads.relevance import without_the_asking
from memtend.models.heads.values import Attribute, values_in
from training import reading

EXAMPLES = reading.HERE / "examples"
READERS = {
    "statements": reading.chats,
    "errands": reading.errands,
    "pairs": reading.pairs,
    "lives": reading.lives,
    "values": reading.values,
    "questions": reading.questions,
    "risks": reading.risks,
    "lead-ins": reading.lead_ins,
}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/*.txt")), ids=lambda path: path.stem)
def test_every_file_of_examples_is_read(path):
    assert list(READERS[path.parent.name](path))


def test_a_value_is_tagged_only_if_it_is_the_speakers_own():
    own, other = values_in(["Ich fahre einen Škoda.", "My neighbour drives a Škoda."])
    assert own[Attribute.CAR].words == "Škoda"
    assert all(value.likelihood < 0.5 for value in other.values())


def test_a_home_belongs_in_a_profile_and_a_headache_does_not():
    home, headache = profile_scores(embed(["I live in Turku.", "I had a headache."], ENCODER))
    assert home > 0.5 > headache


def test_a_request_to_forget_is_cut_down_to_what_it_names():
    assert without_the_asking("Please forget my salary.") == "my salary."
