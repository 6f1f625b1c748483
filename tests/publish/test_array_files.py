import numpy as np
import pytest

from memtend.publish.array_files import open_arrays, write_arrays


@pytest.mark.parametrize("rows", [slice(0, 1), slice(4000, 7000), slice(11_999, None), slice(5, 5)])
def test_a_piece_of_a_large_file_is_what_was_written_and_outlives_the_file(tmp_path, rows):
    vectors = np.random.default_rng(0).integers(-127, 127, (12_000, 384), np.int8)
    write_arrays(tmp_path / "file", {"vectors": vectors, "ids": np.arange(7, dtype=np.uint64)})
    arrays = open_arrays(tmp_path / "file", in_pieces=["vectors"])
    (tmp_path / "file").unlink()

    for _ in range(2):
        assert np.array_equal(arrays["vectors"][rows], vectors[rows])
    assert arrays["ids"].tolist() == list(range(7))
