"""Accuracy as vendors report it: one model answers from the recall, and another grades it."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from openai import OpenAI

from benchmarks.bench import Bench, MissingInputError
from benchmarks.figures import Figure
from benchmarks.long_talk import Remembered, locomo_talk, own_talk
from benchmarks.workload import Record
from memtend.engines.prices import Usage, cost_of
from memtend.schemas.policy import ChatModel

_PROMPTS = Path(__file__).with_name("prompts")
_BUDGET_TOKENS = 1000
_AT_A_TIME = 8


def judged(bench: Bench) -> Iterator[Figure]:
    """Accuracy by --answerer and --grader, which are paid for: on LoCoMo if --data is given."""
    if not (bench.answerer and bench.grader and os.environ.get("OPENAI_API_KEY")):
        raise MissingInputError("Give --answerer and --grader a model, and set OPENAI_API_KEY.")
    talk = locomo_talk(bench) if bench.data else own_talk(bench)
    yield from accuracy(talk, bench.answerer, bench.grader)


def accuracy(talk: Remembered, answerer: str, grader: str) -> Iterator[Figure]:
    openai = OpenAI()

    def trial(asked: Record) -> tuple[bool, Usage]:
        question = {"question": asked["question"]}
        notes = {"notes": talk.recalled(asked, _BUDGET_TOKENS)}
        given, usage = _ask(openai, answerer, "answer", notes | question)
        both = {"right_answer": asked["answer"], "given_answer": given}
        grade, _ = _ask(openai, grader, "grade", question | both)
        if (word := grade.strip(' \n.*"').upper()) not in ("CORRECT", "WRONG"):
            raise RuntimeError(f"{grader} did not grade with one word: {grade[:80]!r}")
        return word == "CORRECT", usage

    with ThreadPoolExecutor(_AT_A_TIME) as pool:
        trials = list(pool.map(trial, talk.questions))
    correct = sum(is_correct for is_correct, _ in trials)
    yield Figure(f"accuracy, of {len(trials)} questions", correct / len(trials))
    if not correct:
        return
    tokens = sum(usage.prompt + usage.completion for _, usage in trials)
    yield Figure("the answerer's tokens for each correct answer", tokens / correct)
    model = ChatModel(name=answerer, base_url=str(openai.base_url))
    costs = [cost for _, usage in trials if (cost := cost_of(usage, model)) is not None]
    if costs:
        yield Figure("its cost for each correct answer", sum(costs) / correct, "USD")


def _ask(openai: OpenAI, model: str, prompt: str, material: Record) -> tuple[str, Usage]:
    reply = openai.chat.completions.create(
        model=model,
        messages=[
            {"role": "system", "content": (_PROMPTS / f"{prompt}.txt").read_text("utf-8")},
            {"role": "user", "content": json.dumps(material, ensure_ascii=False)},
        ],
    )
    used = reply.usage
    usage = Usage(used.prompt_tokens, used.completion_tokens) if used else Usage()
    return reply.choices[0].message.content or "", usage
