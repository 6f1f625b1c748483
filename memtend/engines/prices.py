"""What a model costs: from the settings, or else from the list that genai-prices bundles."""

from collections.abc import Callable
from functools import cache, partial

from memtend.schemas.policy import ChatModel

Pricer = Callable[[int, int], float]


@cache
def pricer(model: ChatModel) -> Pricer | None:
    """Dollars for so many prompt and completion tokens. None if the price is unknown."""
    if price := model.price:
        return lambda prompt, completion: (
            (prompt * price.prompt + completion * price.completion) / 1e6
        )

    from genai_prices import Usage, calc_price

    def listed(prompt: int, completion: int, provider_url: str | None) -> float:
        usage = Usage(input_tokens=prompt, output_tokens=completion)
        return float(calc_price(usage, str(model.name), provider_api_url=provider_url).total_price)

    # A host that is not in the list is taken to be a gateway to the model's own provider.
    for url in (model.base_url, None):
        try:
            listed(1, 1, url)
        except LookupError:
            continue
        return partial(listed, provider_url=url)
    return None
