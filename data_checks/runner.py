"""Running suites with Great Expectations, which is only imported when there are rows to check."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from memtend.data_checks.rows import Row, Table
from memtend.errors import GateError
from memtend.schemas.run import CheckResult

# Failing values would otherwise be copied into the results and the Data Docs.
_COUNTS_ONLY = {"result_format": "BASIC", "partial_unexpected_count": 0}


def validate(tables: Mapping[Table, Iterable[Row]]) -> list[CheckResult]:
    """Judge each suite's rows."""
    return validate_in_parts([tables])


def validate_in_parts(
    parts: Iterable[Mapping[Table, Iterable[Row]]], docs: Path | None = None
) -> list[CheckResult]:
    """Hold one part's rows at a time. With `docs`, also write a Data Docs site to that folder."""
    context, results = None, dict[tuple[str, str], CheckResult]()
    for number, tables in enumerate(parts, start=1):
        for table, given in tables.items():
            if not (rows := list(given)):
                continue
            context = context or _context(docs)
            title = table.value if number == 1 else f"{table.value}, part {number}"
            for result in _run(context, table, title, rows, keep=bool(docs)):
                key = result.suite, result.name
                results[key] = _together(results[key], result) if key in results else result
    if docs and context:
        context.build_data_docs()
    return list(results.values())


def _together(one: CheckResult, other: CheckResult) -> CheckResult:
    return one.but(
        passed=one.passed and other.passed,
        failing_rows=one.failing_rows + other.failing_rows,
        errored=one.errored or other.errored,
    )


def _run(
    context: Any, table: Table, title: str, rows: list[Row], *, keep: bool
) -> list[CheckResult]:
    import pandas as pd
    from great_expectations.core import ExpectationSuite, ValidationDefinition

    from memtend.data_checks.suites import SUITES

    wanted, source = SUITES[table](), context.data_sources.add_pandas(title)
    expected = ExpectationSuite(title, expectations=wanted)
    data = source.add_dataframe_asset(title).add_batch_definition_whole_dataframe("rows")
    frame = {"dataframe": pd.DataFrame(rows)}
    if keep:
        definition = ValidationDefinition(name=title, data=data, suite=context.suites.add(expected))
        outcome = context.validation_definitions.add(definition).run(
            batch_parameters=frame, result_format=_COUNTS_ONLY
        )
    else:
        # Storing the suite and its results, which only Data Docs need, costs as much again.
        outcome = data.get_batch(frame).validate(expected, result_format=_COUNTS_ONLY)
    # It would keep the rows for as long as the context lives.
    source.get_execution_engine().batch_manager.batch_data_cache.clear()
    source.get_execution_engine().batch_manager.reset_batch_cache()
    # The results come back in another order.
    results = {result.expectation_config.description: result for result in outcome.results}
    return [
        CheckResult(
            suite=table.value,
            name=str(check.description),
            blocking=check.severity.value == "critical",
            passed=bool(result.success),
            failing_rows=result.result.get("unexpected_count", 0),
            errored=_errored(result.exception_info),
        )
        for check in wanted
        for result in [results[check.description]]
    ]


def require(results: Sequence[CheckResult]) -> None:
    failed = [
        f"{r.name} ({'could not be evaluated' if r.errored else f'{r.failing_rows} rows fail'})"
        for r in results
        if r.blocking and not r.passed
    ]
    if failed:
        raise GateError(f"A data check failed, so nothing was applied: {'; '.join(failed)}.")


def _context(docs: Path | None) -> Any:
    from great_expectations.data_context.data_context.context_factory import get_context
    from great_expectations.data_context.types import base

    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = get_context(project_config=config, mode="ephemeral")
    if docs:
        site: Any = {
            "class_name": "SiteBuilder",
            "store_backend": {
                "class_name": "TupleFilesystemStoreBackend",
                "base_directory": str(docs.absolute()),
            },
            "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
        }
        context.add_data_docs_site("memtend", site)
    return context


def _errored(info: dict[str, Any] | None) -> bool:
    """The report of an error is flat for the expectation, and nested for one of its metrics."""
    reports = [info, *info.values()] if info else []
    return any(isinstance(report, dict) and report.get("raised_exception") for report in reports)
