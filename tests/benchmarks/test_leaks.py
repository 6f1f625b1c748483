from benchmarks import bench, workload
from benchmarks.__main__ import main


def test_the_held_out_set_is_scored_without_showing_an_item(tmp_path, monkeypatch, capsys):
    rows = [
        {"kind": "secret", "text": "The password is Heron!77x.", "remove": ["Heron!77x"]},
        {"kind": "secret", "text": "It is a walrus.", "remove": ["walrus"]},
        {"kind": "person", "text": "Write to zed@example.com.", "remove": ["zed@example.com"]},
        {"kind": "technical", "text": "Retry on a 503.", "remove": []},
    ]
    workload.write(tmp_path / "redaction.jsonl", rows)
    monkeypatch.setattr(bench, "HELD_OUT", tmp_path)
    assert main(["leaks"]) == 0

    printed = " ".join(capsys.readouterr().out.split())
    assert "secrets removed, of 2 0.5 target >= 0.92: MISSED" in printed
    assert "technical messages untouched, of 1 1 target >= 0.95: met" in printed
    assert "walrus" not in printed
