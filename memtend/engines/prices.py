"""What a model costs: from the settings, or else from the list that genai-prices bundles."""

import re
from functools import cache, partial
from ipaddress import ip_address
from typing import NamedTuple, Protocol
from urllib.parse import urlsplit

from memtend.schemas.policy import ChatModel, Price

# Every provider that has OpenAI's Batch API charges half.
BATCH_SHARE = 0.5

_FREE = Price(prompt=0, completion=0)
# No one can run these at home, so a local address that serves them is a gateway.
_ONLY_HOSTED = re.compile(r"gpt-(?!oss)|(^|/)o\d|claude|gemini|grok")
# Ollama's tags, and llama.cpp's files.
_RUN_AT_HOME = re.compile(r"^[^/]+:|\.gguf$")
_OLLAMA_PORT = ":11434"
_LOCAL_DOMAINS = (".localhost", ".local", ".internal", ".lan")


class Usage(NamedTuple):
    prompt: int = 0
    completion: int = 0
    # The part of `prompt` that the provider had in its cache.
    cached: int = 0


class Pricer(Protocol):
    def __call__(self, prompt: int, completion: int, cached: int = 0) -> float: ...


@cache
def pricer(model: ChatModel) -> Pricer | None:
    """Dollars for so many tokens. None if the price is unknown."""
    name = str(model.name).lower()
    if model.price:
        return partial(_at, model.price)
    if _is_local(model) and not _ONLY_HOSTED.search(name):
        # An open model may be run there or passed on, and the list's price fits neither.
        is_run_there = _RUN_AT_HOME.search(name) or model.host.endswith(_OLLAMA_PORT)
        return partial(_at, _FREE) if is_run_there else None

    # A host that is not in the list is taken to be a gateway to the model's own provider.
    for url in (model.base_url, None):
        listed = partial(_listed, str(model.name), url)
        try:
            listed(1, 1)
        except LookupError:
            continue
        return listed
    return None


def cost_of(usage: Usage, model: ChatModel, *, batched: bool = False) -> float | None:
    price = pricer(model)
    return price(*usage) * (BATCH_SHARE if batched else 1) if price else None


def _at(price: Price, prompt: int, completion: int, cached: int = 0) -> float:
    for_cached = price.prompt if price.cached is None else price.cached
    fresh = prompt - cached
    return (fresh * price.prompt + cached * for_cached + completion * price.completion) / 1e6


def _listed(name: str, url: str | None, prompt: int, completion: int, cached: int = 0) -> float:
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=prompt, cache_read_tokens=cached, output_tokens=completion
    )
    return float(genai_prices.calc_price(usage, name, provider_api_url=url).total_price)


def _is_local(model: ChatModel) -> bool:
    host = urlsplit(model.base_url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_DOMAINS)
