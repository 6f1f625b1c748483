"""Reading memtend.toml. A corpus's table overrides the environment, which overrides the rest."""

import tomllib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from memtend.errors import InputError, explain
from memtend.schemas.policy import Policy

Table = dict[str, Any]

_VARIABLES = ("MEMTEND_MODEL", "MEMTEND_LOCAL_MODELS", "OPENAI_BASE_URL")


def load_policy(path: Path, corpus: str | None, environment: Mapping[str, str]) -> Policy:
    chosen = tuple((name, environment[name]) for name in _VARIABLES if name in environment)
    policies = _policies(path, _bytes_of(path), chosen)
    return policies.get(corpus, policies[None])


def corpora_named(path: Path) -> set[str]:
    return set(_parsed(path, _bytes_of(path)).get("corpora", ()))


# Every recall and write asks, so that a changed file takes effect at once.
@lru_cache(16)
def _policies(
    path: Path, content: bytes, environment: tuple[tuple[str, str], ...]
) -> dict[str | None, Policy]:
    written = _parsed(path, content)
    overrides = written.pop("corpora", {})
    if not isinstance(overrides, dict) or not all(isinstance(t, dict) for t in overrides.values()):
        raise InputError(f"{path}: write each corpus's settings in a [corpora.NAME] table.")

    _validated(written, str(path))
    defaults = _merged(written, _from_environment(dict(environment)))
    policy = _validated(defaults, " or ".join(_VARIABLES))
    # Every table is checked, so that a slip is noticed before its corpus is next run.
    return {None: policy} | {
        name: _validated(_merged(defaults, table), f"{path}, [corpora.{name}]")
        for name, table in overrides.items()
    }


def _bytes_of(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""


def _parsed(path: Path, content: bytes) -> Table:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from error


def _from_environment(environment: Mapping[str, str]) -> Table:
    table: Table = {"model": {}}
    if name := environment.get("MEMTEND_MODEL"):
        table["model"]["name"] = name
    if url := environment.get("OPENAI_BASE_URL"):
        table["model"]["base_url"] = url
    if switch := environment.get("MEMTEND_LOCAL_MODELS"):
        table["local_models"] = switch
    return table


def _merged(base: Table, override: Table) -> Table:
    merged = dict(base)
    for key, value in override.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged


def _validated(table: Table, origin: str) -> Policy:
    try:
        return Policy.model_validate(table)
    except ValidationError as error:
        raise InputError(f"{origin}: {explain(error)}. See docs/settings.md.") from error
