"""The connection to an OpenAI-compatible endpoint."""

from functools import cache
from urllib.parse import urlsplit

import httpx2
import openai
from pydantic import SecretStr

from memtend.engines.llm import faults
from memtend.engines.llm.faults import Fault
from memtend.engines.llm.responses import Response
from memtend.errors import InputError
from memtend.schemas.policy import ChatModel


@cache
def client_for(model: ChatModel, api_key: SecretStr) -> openai.OpenAI:
    """It never tries again by itself, so that every request is counted."""
    if "api-version" in urlsplit(model.base_url).query:
        raise InputError(f"The address cannot have an api-version. {faults.azure_advice(model)}.")
    # Servers on a team's own machines need no key, but the client insists on one.
    key = api_key.get_secret_value() or "none"
    return openai.OpenAI(
        base_url=model.base_url, api_key=key, timeout=model.timeout_seconds, max_retries=0
    )


def complete(client: openai.OpenAI, body: dict[str, object], model: ChatModel) -> Response | Fault:
    try:
        answer = client.post("/chat/completions", body=body, cast_to=httpx2.Response)
    except openai.APIStatusError as error:
        return Response(error.status_code, error.body, error.response.headers)
    except openai.APIConnectionError as error:
        return fault_of(error, model)
    try:
        return Response(answer.status_code, answer.json(), answer.headers)
    except ValueError:
        return faults.no_completion(model)


def fault_of(error: openai.APIError, model: ChatModel) -> Fault:
    if isinstance(error, openai.APIStatusError):
        return faults.of_status(error.status_code, error.body, model)
    is_late = isinstance(error, openai.APITimeoutError)
    return faults.timed_out(model) if is_late else faults.unreachable(model)
