import re

from benchmarks.__main__ import main


def test_a_benchmark_prints_its_ratio_and_one_without_its_input_says_so(capsys):
    code = main(["latency", "sick", "--scale", "0.0001"])

    printed = capsys.readouterr().out
    assert re.search(r"median: ratio +[\d.]+ x +target <= 1.5: (met|MISSED)", printed)
    assert "Skipped. Give --data a folder that holds sick-contradictions.jsonl." in printed
    assert code == 1
