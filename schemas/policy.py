"""A corpus's policy: every threshold, once, with its reason."""

import re
from enum import StrEnum
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt

from memtend.schemas.base import Frozen
from memtend.schemas.conversation import Role
from memtend.schemas.operations import ScaleOut, Schedule
from memtend.schemas.reading import ReadOptions
from memtend.schemas.server import Server

Days = Annotated[float, Field(gt=0, le=36_500)]
# TOML has no null, so a limit is switched off with `false`.
Off = Literal[False]
Mode = Literal["tools", "json_schema", "json", "md_json"]


class Privacy(StrEnum):
    SHARED = "shared"
    PERSONAL = "personal"


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from error
    return pattern


class Intake(Frozen):
    idle_minutes: float = Field(30, ge=0, description="Quiet time before a conversation is due.")
    min_messages: PositiveInt = Field(2, description="User or assistant messages it needs.")
    batch_size: int = Field(500, ge=1, le=500, description="Conversations in one plan.")
    max_crashes: PositiveInt = Field(
        3, description="Runs that a conversation may crash, alone in its batch, before it fails."
    )


class Redaction(Frozen):
    allow: tuple[str, ...] = Field((), description="Values that are never redacted.")
    patterns: dict[str, Annotated[str, AfterValidator(_compiles)]] = Field(
        {}, description="More to redact, as label = regular expression."
    )


class Learning(Frozen):
    trusted_roles: tuple[Role, ...] = Field(
        (Role.USER,), description="A memory must rest on a message from one of these roles."
    )
    language: str | None = Field(
        None, description="The language of memories and reasons (`llm` engine)."
    )
    guidance: str | None = Field(
        None, max_length=2000, description="Your own words on what to learn (`llm` engine)."
    )
    max_candidates: PositiveInt = Field(5, description="Memories from one conversation.")
    chars_per_extra_candidate: PositiveInt = Field(
        150, description="In a personal corpus, one more is allowed for this much conversation."
    )
    pattern_conversations: int = Field(
        3, ge=2, description="Conversations that must show a pattern before it is learnt."
    )
    core_subjects: int = Field(
        3, ge=2, description="People whose evidence admits a shared memory to the core unreviewed."
    )
    project_aliases: dict[str, str] = Field({}, description="Project names, as alias = name.")

    def project_named(self, name: str | None) -> str | None:
        return self.project_aliases.get(name, name) if name else None


class Consolidation(Frozen):
    batch_size: int = Field(60, ge=2, le=60, description="Memories that are judged together.")
    neighbours: PositiveInt = Field(
        5, description="Nearest memories that each one meets; twice that for a subject with few."
    )
    min_similarity: float = Field(
        0.3, ge=0, le=1, description="Cosine below which two memories are unrelated."
    )
    subject_min_similarity: float = Field(
        0.1, ge=0, le=1, description="The same for one subject's, where a change shares few words."
    )
    revisit_days: Days = Field(30, description="Age at which a verdict may be asked for again.")
    promotion_projects: int = Field(
        3, ge=3, description="Projects that must share an intent for it to be proposed to all."
    )
    changes: Literal["follow", "ask"] | None = Field(
        None,
        description="Whether a later value ends the earlier one, or opens a review. Unset, it is "
        "`follow` in a personal corpus made since format 2, and `ask` in any other.",
    )
    contradictions: str = Field(
        "surface", description="Any value but `surface` fails the policy gate."
    )


class LossGuard(Frozen):
    memories: int = Field(3, ge=0, description="Losses up to this number are never held.")
    share: float = Field(0.1, ge=0, le=1, description="Nor are losses up to this share of tokens.")
    window_days: Days = Field(7, description="Unreviewed losses this recent count too.")


class TimeToLive(Frozen):
    info: Days | Off = Field(7.0, description="Days that a journal entry lives.")
    preference: Days | Off = Field(365.0, description="Days that an ordinary memory lives.")
    strong: Days | Off = Field(False, description="Days that an unprotected core memory lives.")


class Forgetting(Frozen):
    ttl_days: TimeToLive = TimeToLive()
    half_life_days: Days | Off = Field(180.0, description="Days in which strength halves.")
    min_strength: float = Field(
        0.2, gt=0, lt=1, description="Strength below which a memory outside the core has decayed."
    )
    capacity: PositiveInt | Off = Field(
        100_000,
        description="The most memories in the corpus. With `subject_capacity`, it counts only "
        "those that have no subject.",
    )
    subject_capacity: PositiveInt | Off = Field(
        False, description="The most memories of each subject, so that none evicts another's."
    )
    core_tokens: PositiveInt = Field(5000, description="The core's budget, for each subject.")
    profile_tokens: int = Field(
        400, ge=0, description="The part of that budget which a subject's profile may take."
    )
    retention_days: Days = Field(
        90, description="Days that summaries, replies, plans and audit payloads are kept."
    )
    transcript_days: Days | Off = Field(
        False, description="Days that a redacted conversation is kept, for `memtend rebuild`."
    )
    snapshot_days: Days = Field(30, description="Days that an unused prompt snapshot is kept.")


class Cap(Frozen):
    calls: PositiveInt | Off = Field(False, description="Model requests, failed ones included.")
    tokens: PositiveInt | Off = Field(False, description="Prompt and completion tokens.")
    usd: PositiveFloat | Off = Field(False, description="Dollars; the price must be known.")


class RunCap(Cap):
    tokens: PositiveInt | Off = Field(5_000_000, description="Prompt and completion tokens.")


class DayCap(Cap):
    tokens: PositiveInt | Off = Field(20_000_000, description="Prompt and completion tokens.")


class Spend(Frozen):
    run: RunCap = RunCap()
    day: DayCap = DayCap()


class Price(Frozen):
    prompt: float = Field(ge=0, description="Dollars for a million prompt tokens.")
    completion: float = Field(ge=0, description="Dollars for a million completion tokens.")
    cached: float | None = Field(
        None, ge=0, description="Dollars for a million cached prompt tokens, if they cost less."
    )


class ChatModel(Frozen):
    name: str | None = Field(None, description="Naming a model chooses the `llm` engine.")
    base_url: str = Field(
        "https://api.openai.com/v1", pattern=r"^https?://\S+$", description="The endpoint."
    )
    mode: Mode = Field("json_schema", description="How structured output is asked for.")
    batch: bool = Field(
        False,
        description="Summarize and curate through the provider's Batch API: half the price, and "
        "a later run collects the answers.",
    )
    timeout_seconds: PositiveFloat = Field(120, description="The wait for one reply.")
    max_attempts: int = Field(3, ge=1, le=10, description="Requests for one answer, in all.")
    concurrency: int = Field(8, ge=1, le=256, description="Requests in flight.")
    chunk_tokens: int = Field(8000, ge=250, description="The most transcript in one request.")
    requests_per_minute: PositiveInt | Off = Field(
        False, description="A rate limit that every run on the Prefect server shares."
    )
    api_key_block: str | None = Field(
        None, description="A Prefect Secret block to use in place of `OPENAI_API_KEY`."
    )
    price: Price | None = Field(None, description="Overrides the bundled price list.")

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc.rpartition("@")[2]


class Embedding(Frozen):
    model: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="A Hugging Face model or a folder. `Xenova/all-MiniLM-L6-v2` is quicker, "
        "and knows only English.",
    )


class Suggestions(Frozen):
    review: bool = Field(True, description="Whether an agent's suggestion waits for a person.")
    per_hour: PositiveInt = Field(
        30, description="Suggestions that one agent may make for one subject in an hour."
    )


class Policy(Frozen):
    sources: tuple[str, ...] = Field(
        (), description="Files, folders, globs and URLs that the sweep reads."
    )
    analysts_copy: bool = Field(True, description="Whether the corpus is in `warehouse.duckdb`.")
    local_models: bool = Field(False, description="Also find names with a recognition model.")
    read: ReadOptions = ReadOptions()
    intake: Intake = Intake()
    redaction: Redaction = Redaction()
    learning: Learning = Learning()
    consolidation: Consolidation = Consolidation()
    loss_guard: LossGuard = LossGuard()
    forgetting: Forgetting = Forgetting()
    spend: Spend = Spend()
    model: ChatModel = ChatModel()
    embedding: Embedding = Embedding()
    suggestions: Suggestions = Suggestions()
    schedule: Schedule = Schedule()
    scale_out: ScaleOut = ScaleOut()
    server: Server = Server()
