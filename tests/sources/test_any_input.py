"""Whatever a file holds, reading ends in sound models or in an InputError."""

import gzip
import io
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.errors import InputError
from memtend.schemas.conversation import Conversation
from memtend.sources.reader import Reader

SAMPLES = sorted(path for path in (Path(__file__).parent / "fixtures").rglob("*") if path.is_file())
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=25)

ODD_VALUES = [
    None,
    True,
    -1,
    10**30,
    float("nan"),
    "",
    "\ud800\0",
    "9999-12-31T23:59-12",
    [],
    [[]],
    {},
]
ODD_BYTES = st.binary(max_size=4) | st.sampled_from([bytes([mark]) for mark in b'"\n,{}[]:#-\0\\'])


def check(path):
    for read in (Reader().conversations, Reader().memories):
        with suppress(InputError):
            for item in read([path]):
                assert "\\u0000" not in item.model_dump_json().replace("\\\\", "")
                if isinstance(item, Conversation):
                    assert len({message.id for message in item.messages}) == len(item.messages) > 0


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def zipped(data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a"), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("any_input")


@pytest.mark.parametrize("sample", [s for s in SAMPLES if "json" in s.suffix], ids=lambda s: s.name)
@SEEDED
@given(random=st.randoms(use_true_random=True))
def test_any_value_in_any_place(sample, folder, random):
    text = sample.read_text("utf-8")
    records = json.loads(text if sample.suffix == ".json" else f"[{','.join(text.splitlines())}]")
    spots = list(places(records))
    for holder, key in random.sample(spots, random.randint(1, 5)):
        holder[key] = random.choice(ODD_VALUES)
    (folder / "values").write_text(json.dumps(records))
    check(folder / "values")


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
@SEEDED
@given(
    pack=st.sampled_from([bytes, bytes, bytes, gzip.compress, zstandard.compress, zipped]),
    edits=st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9), ODD_BYTES), max_size=4),
)
def test_any_damage_to_the_bytes(sample, folder, pack, edits):
    data = bytearray(pack(sample.read_bytes()))
    for thousandth, length, replacement in edits:
        start = len(data) * thousandth // 1000
        data[start : start + length] = replacement
    (folder / sample.name).write_bytes(data)
    check(folder / sample.name)
