import pytest

COMMANDS = ("policy", "cost", "architecture")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("command", COMMANDS)
def test_the_printed_spec_assesses_as_the_sample_does(memtend, tmp_path, command, encoding):
    spec = tmp_path / "spec.json"
    spec.write_text(memtend("assess", command, "--print-sample-spec").out, encoding)
    sample = memtend("assess", command, "--sample", "--json", expect=None)
    own = memtend("assess", command, spec, "--json", expect=sample.json["exit_code"])
    assert own.json == sample.json | {"of": str(spec)}


@pytest.mark.parametrize("content", [b"", b"[]", b'{"a": ', b'{"name": "caf\xe9"}', None])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_that_is_no_spec_is_bad_input(memtend, tmp_path, command, content):
    spec = tmp_path / "spec.json"
    if content is not None:
        spec.write_bytes(content)
    assert "spec.json" in memtend("assess", command, spec, expect=3).err


def test_a_file_and_a_corpus_are_not_assessed_together(memtend):
    refusal = memtend("assess", "cost", memtend.file([{}]), "--corpus", "team", expect=3)
    assert "--corpus" in refusal.err


@pytest.mark.parametrize("command", ["cost", "architecture", "density"])
def test_with_neither_a_file_nor_a_home_both_ways_out_are_named(memtend, command):
    refusal = memtend("assess", command, expect=3).err
    assert "--home" in refusal
    assert "--sample" in refusal
