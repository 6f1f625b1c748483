"""What each line of a finished batch cost, and what is to become of its request."""

from collections.abc import Mapping
from dataclasses import dataclass

from memtend.engines.llm.caller import body_to_keep, outcome_of
from memtend.engines.llm.faults import Blame, Fault
from memtend.engines.llm.replies import Notes, Proposals, Shape
from memtend.engines.llm.responses import Response
from memtend.engines.prices import Usage, cost_of
from memtend.schemas.policy import ChatModel
from memtend.schemas.run import ASK_DIRECTLY, ModelCall

_SHAPES: dict[str, type[Shape]] = {"summarize": Notes, "curate": Proposals}


@dataclass(frozen=True)
class LineResult:
    call: ModelCall
    # What to keep as its reply. With none, it goes into another batch.
    body: str | None = None
    # A fault of the account or the settings.
    stop: Exception | None = None


def read_results(
    ordered: Mapping[int, ModelCall], responses: Mapping[int, Response], model: ChatModel
) -> dict[int, LineResult]:
    return {
        line: _result(call, responses.get(line), model.but(name=call.model))
        for line, call in ordered.items()
    }


def _result(ordered: ModelCall, response: Response | None, model: ChatModel) -> LineResult:
    def call(usage: Usage, outcome: str) -> ModelCall:
        return ordered.but(
            prompt_tokens=usage.prompt,
            completion_tokens=usage.completion,
            cost_usd=cost_of(usage, model, batched=True),
            outcome=outcome,
        )

    if not response:
        return LineResult(call(Usage(), "not_run"))
    result = response.reply(_SHAPES[ordered.stage], model)
    made = call(response.usage(ordered.prompt_tokens), outcome_of(result))
    if isinstance(result, Fault) and result.blame is Blame.PROVIDER:
        return LineResult(made, stop=None if result.retry else result.error)
    # Asked directly, a request can be corrected and its fault traced without a day for each try.
    return LineResult(made, body_to_keep(result) or ASK_DIRECTLY)
