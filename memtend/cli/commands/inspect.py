"""`sql` and `verify`: looking at a home."""

import csv
import json
import os
import sys
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memtend.cli import options
from memtend.cli.opening import flow_session, open_home
from memtend.cli.output import harmless, harmless_json, out, plain, print_json, print_table
from memtend.errors import InputError

if TYPE_CHECKING:
    from memtend.schemas.run import Verification

app = typer.Typer()

# A spreadsheet takes a cell that starts with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@app.command()
def sql(
    query: str,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print CSV, safe for spreadsheets.")
    ] = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Query the analysts' views, read-only."""
    from memtend.publish import analysts

    if as_csv and as_json:
        raise InputError("Choose one of --csv and --json.")
    place = open_home(home)
    # An analyst may have been given the copy alone, or no right to write.
    if os.access(place.store, os.W_OK):
        analysts.refresh(place, with_use=True)
    columns, rows = analysts.query(place, query)
    if as_json:
        numbers = ([float(v) if isinstance(v, Decimal) else v for v in row] for row in rows)
        print_json([dict(zip(columns, row, strict=True)) for row in numbers])
    elif as_csv:
        csv.writer(sys.stdout).writerows(map(_cell, row) for row in (columns, *rows))
    else:
        print_table(columns, rows)


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return harmless_json(json.dumps(value, ensure_ascii=False, default=str))
    if not isinstance(value, str):
        return value
    text = value.replace("\r\n", "\n")
    return harmless(f"'{text}" if value.startswith(_FORMULA_STARTS) else text)


@app.command()
def verify(
    data_docs: Annotated[Path | None, typer.Option(help="Write Data Docs to this folder.")] = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Check the audit chain, lineage, isolation, protected rows, reviews and private strings."""
    from memtend.data_checks.verification import VerificationError

    place = open_home(home)
    try:
        with flow_session(place):
            from memtend.flows import verify as flow

            result = flow.verify(place.root, data_docs)
    except VerificationError as error:
        _print_verification(error.result, as_json)
        raise
    _print_verification(result, as_json)


def _print_verification(result: "Verification", as_json: bool) -> None:
    if as_json:
        print_json({**dict(result), "passed": result.passed})
        return
    chain = f"the audit chain of {result.entries:,} entries is intact"
    outcomes = {chain: not result.broken} | {check.name: check.passed for check in result.checks}
    for name, passed in outcomes.items():
        out.print(plain("ok    ", "green") if passed else plain("FAILS ", "red"), name)
    if result.head:
        out.print(f"Newest link: {result.head}", style="dim", soft_wrap=True)
