"""Reading a user's questions and answers from JSON Lines, a JSON list or a table."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from memtend.errors import InputError
from memtend.schemas.assessment import RecallQuestion
from memtend.sources.connectors.files import InputStream, documents
from memtend.sources.decoding.delimited import Header, delimited_records
from memtend.sources.decoding.json_records import json_records, looks_like_json
from memtend.sources.decoding.values import clean
from memtend.sources.input_file import Record

_SHAPE = "Each needs a `question` and an `answer`; --print-sample-spec shows some."


def read_questions(path: Path, encoding: str) -> list[RecallQuestion]:
    """A broken record is an error, since a score over some of the questions would mislead."""

    def refuse(name: str, reason: str) -> None:
        raise InputError(f"{name}: {reason}.")

    if str(path) != "-" and (path.is_dir() or not path.exists()):
        raise InputError(f"{path} is not a file. Check the path.")
    try:
        questions = [
            _question(record, document.name)
            for document in documents(path, refuse)
            for record in _records(document, encoding)
        ]
    except UnicodeError:
        raise InputError(
            f"{path} is not {encoding.removesuffix('-sig')} text. Name its encoding with "
            "--encoding (Windows programs often save cp1252), or save it as UTF-8."
        ) from None
    if not questions:
        raise InputError(f"{path} holds no questions. {_SHAPE}")
    return questions


def _records(document: InputStream, encoding: str) -> Iterator[Record]:
    try:
        head = document.head.decode(encoding, "replace").lstrip("\ufeff")
    except LookupError:
        raise InputError(f"--encoding {encoding} is not known. Try utf-16 or cp1252.") from None
    if "\0" in head[:100]:
        raise UnicodeError
    if looks_like_json(head):
        return json_records(document, head, encoding)
    for above, line in enumerate(io.StringIO(head, newline=None)):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [cell.strip().lower() for cell in cells]
            if "question" in names and {"answer", "answers"} & set(names):
                return delimited_records(document, Header(above, delimiter, names), encoding)
    return iter(())


def _question(record: Record, name: str) -> RecallQuestion:
    fields = {key.strip().lower(): value for key, value in record.fields.items()}
    given = fields.get("answer", fields.get("answers"))
    answers = tuple(filter(None, map(_text, given if isinstance(given, list) else [given])))
    question = _text(fields.get("question"))
    if record.problem or not question or not answers:
        problem = record.problem or f"it has no {'answer' if question else 'question'}"
        raise InputError(f"{name}, {record.position}: {problem}. {_SHAPE}")
    return RecallQuestion(question=question, answers=answers, subject=_text(fields.get("subject")))


def _text(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, str | int | float):
        return None
    return " ".join(clean(str(value)).split()) or None
