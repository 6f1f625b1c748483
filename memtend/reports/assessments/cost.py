"""What memory costs to build and to read, and what one correct answer comes to."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from memtend.engines.prices import pricer
from memtend.reports.figures import number, ratio
from memtend.schemas.assessment import Basis, CostAssessment, Figure, Finding
from memtend.schemas.design import Construction, CostSpec, Prices, Queries
from memtend.schemas.history import History
from memtend.schemas.policy import ChatModel

_MOST_CONSTRUCTION = 0.5
_FEWEST_QUERIES_A_RECORD = 10
# A price is read off a request of ordinary size, as some models charge more for very long ones.
_ORDINARY_TOKENS = 1000


@dataclass(frozen=True)
class _DailyLoad:
    """A day of writing, or a day of reading."""

    count: Figure
    tokens: Figure
    usd: Figure


def _listed_prices(model: ChatModel) -> Prices:
    """Dollars for a million tokens, from the settings or the bundled list."""
    if not (model.name or model.price) or not (price := pricer(model)):
        return Prices()
    scale = 1e6 / _ORDINARY_TOKENS
    return Prices(
        prompt=price(_ORDINARY_TOKENS, 0) * scale, output=price(0, _ORDINARY_TOKENS) * scale
    )


def agents_price(price: float | None, model: str | None, curator: ChatModel) -> float | None:
    """What agents pay for a million prompt tokens. Unless told, they use the corpus's own model."""
    if price is not None:
        return price
    return _listed_prices(
        curator if model in (None, curator.name) else ChatModel(name=model)
    ).prompt


def of_spec(spec: CostSpec, name: str) -> CostAssessment:
    prices = (
        _listed_prices(ChatModel(name=spec.model))
        .but(embedding=_listed_prices(ChatModel(name=spec.embedding_model)).prompt)
        .but(**spec.usd_per_million_tokens.model_dump(exclude_none=True))
    )
    writing = _planned(spec.construction.records_per_day, spec.construction, prices)
    reading = _planned(spec.query.queries_per_day, spec.query, prices)
    notes = []
    if None in (writing.usd.value, reading.usd.value):
        lacking = ", ".join(kind for kind, price in prices if price is None)
        notes.append(f"No price is known for: {lacking}. Add it to usd_per_million_tokens.")
    if spec.accuracy is None:
        notes.append("The cost of a correct answer needs `accuracy`, from 0 to 1.")
    shared = spec.construction.shares_endpoint_with_queries
    return _assessed(name, writing, reading, spec.accuracy, shared).but(notes=tuple(notes))


def of_history(
    history: History,
    name: str,
    *,
    days: int,
    prompt_price: float | None,
    accuracy: float | None = None,
    shares_endpoint: bool = False,
) -> CostAssessment:
    """Daily means over the last days. Reading costs what recalled text adds to agents' prompts."""
    recent = history.days[-days:]

    def daily(*fields: str) -> float:
        return sum(getattr(day, field) for day in recent for field in fields) / max(1, len(recent))

    unpriced = sum(day.unpriced_calls for day in recent)
    writing = _DailyLoad(
        Figure.measured(daily("learnt")),
        Figure.measured(daily("prompt_tokens", "completion_tokens")),
        Figure.measured(None if unpriced else daily("usd")),
    )
    reading = _DailyLoad(
        Figure.measured(daily("queries")),
        Figure.estimated(daily("recalled_tokens")),
        Figure.estimated(_dollars((daily("recalled_tokens"), prompt_price))),
    )
    notes = {
        f"Model calls with no known price: {unpriced:,}. Set model.price for later ones.": unpriced,
        "No model was called. The local engine's processor time is not priced.": not daily("calls"),
        "To price recalled tokens, give --model or --price.": reading.usd.value is None,
        "The cost of a correct answer needs --accuracy; `memtend assess recall` gives one.": (
            accuracy is None
        ),
    }
    period = "today" if len(recent) <= 1 else f"the last {len(recent)} days"
    assessed = _assessed(f"{name}, {period}", writing, reading, accuracy, shares_endpoint)
    return assessed.but(notes=tuple(note for note, applies in notes.items() if applies))


def is_same_host(host: str | None, endpoint: str | None) -> bool:
    if not host or not endpoint:
        return False
    return urlsplit(f"//{endpoint.split('//')[-1]}").netloc.lower() == host.lower()


def _planned(count: float, each: Construction | Queries, prices: Prices) -> _DailyLoad:
    uses = (
        (count * each.prompt_tokens, prices.prompt),
        (count * each.output_tokens, prices.output),
        (count * each.embedding_tokens, prices.embedding),
    )
    tokens = sum(tokens for tokens, _ in uses)
    return _DailyLoad(
        Figure.supplied(count), Figure.estimated(tokens), Figure.estimated(_dollars(*uses))
    )


def _dollars(*uses: tuple[float, float | None]) -> float | None:
    if any(tokens and price is None for tokens, price in uses):
        return None
    return sum(tokens * (price or 0) for tokens, price in uses) / 1e6


def _assessed(
    name: str,
    writing: _DailyLoad,
    reading: _DailyLoad,
    accuracy: float | None,
    shares_endpoint: bool,
) -> CostAssessment:
    built, read = writing.usd.value, reading.usd.value
    total = None if built is None or read is None else built + read
    counted = Basis.MEASURED if writing.count.basis is Basis.MEASURED else Basis.ESTIMATED
    assessed = CostAssessment(
        of=name,
        records_per_day=writing.count,
        queries_per_day=reading.count,
        queries_per_record=Figure(
            value=ratio(reading.count.value, writing.count.value), basis=counted
        ),
        construction_tokens_per_day=writing.tokens,
        query_tokens_per_day=reading.tokens,
        construction_usd_per_day=writing.usd,
        query_usd_per_day=reading.usd,
        total_usd_per_day=Figure.estimated(total),
        construction_share=Figure.estimated(ratio(built, total)),
        accuracy=Figure.supplied(accuracy),
        usd_per_correct_answer=Figure.estimated(ratio(ratio(total, reading.count.value), accuracy)),
    )
    return assessed.but(findings=_findings(assessed, shares_endpoint))


def _findings(cost: CostAssessment, shares_endpoint: bool) -> tuple[Finding, ...]:
    found = []
    share, whole = cost.construction_share.value, "the cost"
    if cost.total_usd_per_day.value is None:
        built = cost.construction_tokens_per_day.value or 0
        share, whole = ratio(built, built + (cost.query_tokens_per_day.value or 0)), "the tokens"
    if share is not None and share > _MOST_CONSTRUCTION:
        found.append(
            Finding(
                code="construction_dominates",
                message=f"Building memory takes {share:.1%} of {whole}, more than using it.",
                advice="Write fewer records, or build them with a cheaper model.",
            )
        )
    reuse = cost.queries_per_record.value
    if reuse is not None and reuse < _FEWEST_QUERIES_A_RECORD:
        found.append(
            Finding(
                code="few_queries_per_record",
                message=f"There are {number(reuse)} queries for each record written, "
                f"under {_FEWEST_QUERIES_A_RECORD}.",
                advice="Much is written that is seldom read. Be stricter about what is stored."
                if reuse
                else "No agent has read this memory yet.",
            )
        )
    if shares_endpoint:
        found.append(
            Finding(
                code="shared_endpoint",
                message="Construction shares an endpoint with live queries.",
                advice="Its long prompts delay replies. Give it its own endpoint, or quiet hours.",
            )
        )
    return tuple(found)
