"""Trying an endpoint on a made-up conversation, before any user's text goes to it."""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any, get_args

from pydantic import SecretStr

from memtend.engines.call_budget import CallBudget
from memtend.engines.llm import prompt_inputs
from memtend.engines.llm.batch_api import BatchApi
from memtend.engines.llm.caller import ModelCaller
from memtend.engines.llm.chunking import NumberedText
from memtend.engines.llm.faults import RESUMES, TooLongError, UnusableError
from memtend.engines.llm.questions import Question
from memtend.engines.llm.replies import Decisions
from memtend.engines.prices import pricer
from memtend.errors import MemtendError
from memtend.schemas.base import CHARS_PER_TOKEN
from memtend.schemas.engine_check import CheckedPart, EngineCheck
from memtend.schemas.policy import ChatModel, Mode, Policy, Privacy
from memtend.schemas.run import Spent

_RULE = "We fire the kiln only on Thursdays, because the power is cheaper then."
_ITS_TERM = "kiln"
_SAID = (
    NumberedText(1, f"Please plan next week's work. {_RULE}", {"role": "user"}),
    NumberedText(2, "Understood. Here is the plan.", {"role": "assistant"}),
)
_FILLER = "The shelves were checked again, and all of them were found to be level and dry. "
# What an endpoint that works makes of a mode that it lacks.
_OF_THE_MODE = ("http_400", "http_422", "http_500", "invalid", "cut_off")


def check_engine(policy: Policy, api_key: SecretStr) -> EngineCheck:
    trial = _Trial(policy, api_key)
    parts = (*trial.parts(), _price(policy))
    calls = [call.spent for call in trial.budget.calls]
    usd = sum(call.usd or 0 for call in calls) if pricer(policy.model) else None
    spent = Spent(calls=len(calls), tokens=sum(call.tokens for call in calls), usd=usd)
    return EngineCheck(parts=parts, spent=spent)


class _Trial:
    def __init__(self, policy: Policy, api_key: SecretStr) -> None:
        self._policy, self._model, self._api_key = policy, policy.model, api_key
        self.budget = CallBudget()

    def parts(self) -> Iterator[CheckedPart]:
        """What cannot be tried, because an earlier part is not usable, is left out."""
        model = self._model
        reached = _usable("endpoint", f"{model.host} answers for {model.name}.")
        try:
            notes = self._converse(model)
        except (MemtendError, UnusableError) as error:
            if self._last_outcome in _OF_THE_MODE and (advice := self._about_modes(error)):
                yield from (reached, _unusable("mode", advice))
            else:
                yield _unusable("endpoint", _problem(error))
            return
        yield reached
        yield _usable("mode", f"{model.mode} gives valid replies at all three stages.")
        yield self._context()
        if model.batch:
            yield self._batch_api()
        yield self._learning(notes)

    def _converse(self, model: ChatModel) -> list[str]:
        """Ask what each stage would, as each has a schema of its own. Returns the notes."""
        learning = self._policy.learning
        notes = self._ask(model, prompt_inputs.to_summarize(_SAID, Privacy.SHARED, learning))
        noted = [NumberedText(1, _RULE, {})]
        self._ask(model, prompt_inputs.to_curate(noted, 1, Privacy.SHARED, learning))
        entries = {"judge": [{"n": 1, "text": _RULE}], "context": []}
        self._ask(model, Question("judge", Decisions, {}, entries))
        return [line.text for line in notes.lines]

    def _about_modes(self, error: Exception) -> str | None:
        failed = f"{self._model.mode} gives no valid reply"
        for mode in (mode for mode in get_args(Mode) if mode != self._model.mode):
            try:
                self._converse(self._model.but(mode=mode, max_attempts=1))
            except (MemtendError, UnusableError):
                continue
            return f'{failed}, but {mode} does. Set model.mode = "{mode}".'
        if isinstance(error, TooLongError):
            return (
                f"{failed}: it is cut off. Raise the server's context and its limit on a reply. "
                "If the model repeats itself without end, choose a stronger one."
            )
        is_answering = isinstance(error, UnusableError)
        return f"{failed}, nor does any other. Choose a stronger model." if is_answering else None

    def _context(self) -> CheckedPart:
        size = self._model.chunk_tokens
        filler = "".join(islice(cycle(_FILLER), size * CHARS_PER_TOKEN))
        said = [NumberedText(0, filler, {"role": "assistant"}), *_SAID]
        try:
            self._ask(
                self._model, prompt_inputs.to_summarize(said, Privacy.SHARED, self._policy.learning)
            )
        except TooLongError:
            advice = "Lower model.chunk_tokens, or give the model a larger context."
            return _unusable("context", f"{size:,} tokens and a reply do not fit. {advice}")
        except (MemtendError, UnusableError) as error:
            return _unusable("context", _problem(error))
        return _usable(
            "context", f"A full chunk of {size:,} tokens is read, with no sign of a cut."
        )

    def _batch_api(self) -> CheckedPart:
        try:
            BatchApi(self._model, self._api_key).require_routes()
        except MemtendError as error:
            return _unusable("batch", _problem(error))
        return _usable("batch", "The routes of the Batch API answer.")

    def _learning(self, notes: list[str]) -> CheckedPart:
        learning = self._policy.learning
        # Told to write in another language or about other things, it need not use the word.
        if learning.language or learning.guidance:
            return _usable("learning", "Not judged, as learning.language or guidance is set.")
        if any(_ITS_TERM in note.lower() for note in notes):
            return _usable("learning", "It noted the one rule that the conversation states.")
        return _unusable("learning", "It missed a plainly stated rule. Choose a stronger model.")

    def _ask(self, model: ChatModel, question: Question[Any]) -> Any:
        self.budget.paid.clear()
        caller = ModelCaller(model, self._api_key, self.budget, "check")
        return caller.ask(question, "check").reply

    @property
    def _last_outcome(self) -> str | None:
        return self.budget.calls[-1].outcome if self.budget.calls else None


def _price(policy: Policy) -> CheckedPart:
    if not (price := pricer(policy.model)):
        advice = "Set model.price.prompt and model.price.completion, to 0 if it is your own."
        needed = bool(policy.spend.run.usd or policy.spend.day.usd)
        effect = "a dollar cap stops every run" if needed else "costs are shown as unknown"
        return CheckedPart(
            name="price", usable=not needed, detail=f"Unknown, so {effect}. {advice}"
        )
    # Of a thousand, as the list charges more for very long requests.
    prompt, completion = 1000 * price(1000, 0), 1000 * price(0, 1000)
    return _usable("price", f"${prompt:g} a million prompt tokens, ${completion:g} for completion.")


def _usable(name: str, detail: str) -> CheckedPart:
    return CheckedPart(name=name, usable=True, detail=detail)


def _unusable(name: str, detail: str) -> CheckedPart:
    return CheckedPart(name=name, usable=False, detail=detail)


def _problem(error: Exception) -> str:
    if isinstance(error, UnusableError):
        return f"The made-up conversation failed: {error}."
    return str(error).removesuffix(f" {RESUMES}")
