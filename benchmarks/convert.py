"""Turn your own download of a public data set into the files that the benchmarks read.

python -m benchmarks.convert locomo locomo10.json DATA
"""

import argparse
import csv
import json
import re
import sys
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from benchmarks import workload
from benchmarks.workload import Record

Files = dict[str, list[Record]]

# These questions have no answer in the dialogue, and the usual method leaves them out.
_ADVERSARIAL = 5
_PRIVATE_SPANS = {
    *("PERSON", "STREET_ADDRESS", "PHONE_NUMBER", "EMAIL_ADDRESS"),
    *("CREDIT_CARD", "IBAN_CODE", "US_SSN", "IP_ADDRESS"),
}


def locomo(text: str) -> Files:
    """locomo10.json, of snap-research/LoCoMo (CC BY-NC 4.0)."""
    dialogues = json.loads(text)
    questions = [
        {"subject": each["sample_id"], "question": qa["question"], "answer": str(qa["answer"])}
        for each in dialogues
        for qa in each["qa"]
        if qa["category"] != _ADVERSARIAL
    ]
    sessions = [session for each in dialogues for session in _sessions(each)]
    return {"locomo/conversations.jsonl": sessions, "locomo/questions.jsonl": questions}


def sick(text: str) -> Files:
    """SICK.txt, of Marelli et al., 2014 (CC BY-NC-SA 3.0)."""
    rows = csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    pairs = [
        {"a": row["sentence_A"], "b": row["sentence_B"], "label": "conflict"}
        for row in rows
        if row["entailment_label"] == "CONTRADICTION"
    ]
    return {"sick-contradictions.jsonl": pairs}


def presidio(text: str) -> Files:
    """synth_dataset_v2.json, of microsoft/presidio-research (MIT)."""
    rows = [
        {"text": row["full_text"], "spans": list(map(_span, row["spans"]))}
        for row in json.loads(text)
    ]
    return {"pii-spans.jsonl": rows}


def main(arguments: Sequence[str] | None = None) -> None:
    sets = {each.__name__: each for each in (locomo, sick, presidio)}
    listing = "\n".join(f"{name:<10}{each.__doc__}" for name, each in sets.items())
    parser = argparse.ArgumentParser(epilog=listing, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", choices=sets)
    parser.add_argument("download", type=Path)
    parser.add_argument("data", type=Path, help="the folder to write to, for --data")
    given = parser.parse_args(arguments)
    try:
        files = sets[given.set](given.download.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"Expected {sets[given.set].__doc__} Reading {given.download} gave {error!r}.")
    for name, records in files.items():
        (given.data / name).parent.mkdir(parents=True, exist_ok=True)
        print(f"{workload.write(given.data / name, records)}: {len(records):,} records")


def _sessions(dialogue: Record) -> Iterator[Record]:
    name, talk = dialogue["sample_id"], dialogue["conversation"]
    for session in filter(re.compile(r"session_\d+").fullmatch, talk):
        began = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(
            tzinfo=UTC
        )
        messages = [_message(turn) | {"timestamp": began.isoformat()} for turn in talk[session]]
        yield {"id": f"{name}/{session}", "subject": name, "messages": messages}


def _message(turn: Record) -> Record:
    photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    said = turn["text"] + photo
    return {"id": turn["dia_id"], "role": "user", "name": turn["speaker"], "content": said}


def _span(span: Record) -> Record:
    kind, start, end = span["entity_type"], span["start_position"], span["end_position"]
    return {"type": kind, "start": start, "end": end, "required": kind in _PRIVATE_SPANS}


if __name__ == "__main__":
    main()
