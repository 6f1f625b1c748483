"""`report`: one page on how the home's corpora stand."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from memtend.cli import options
from memtend.cli.assess.inputs import AccuracyOption, ModelOption, PriceOption
from memtend.cli.opening import open_home
from memtend.cli.output import counted, out, plain, print_json
from memtend.errors import InputError

app = typer.Typer()


@app.command()
def report(
    corpus: options.AnyCorpusOption = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path(
        "memtend-report.html"
    ),
    accuracy: AccuracyOption = None,
    model: ModelOption = None,
    price: PriceOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Write one HTML page of charts: growth, verdicts, density, cost and open reviews."""
    from memtend.reports.assessments.cost import agents_price
    from memtend.reports.corpus_facts import corpus_names
    from memtend.reports.page.html import render, section

    if output.suffix.lower() not in (".html", ".htm"):
        # This also keeps a slip from writing over the store, the settings or a log.
        raise InputError(f"--output names an HTML file, and {output} does not end in .html.")
    place = open_home(home)
    sections = [
        section(
            place,
            name,
            prompt_price=agents_price(price, model, place.policy(name).model),
            accuracy=accuracy,
        )
        for name in ([corpus] if corpus else corpus_names(place))
    ]
    page = render(sections, datetime.now(UTC))
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"Cannot write {output}: {error.strerror}. Name another --output."
        ) from None
    if as_json:
        corpora = [
            {
                "name": each.corpus.name,
                "memories": each.density.records.value,
                "growth_per_day": each.growth_per_day,
                "open_reviews": each.open_reviews,
                "findings": each.findings,
            }
            for each in sections
        ]
        print_json({"path": output.absolute(), "corpora": corpora})
    else:
        findings = counted(sum(len(each.findings) for each in sections), "finding")
        out.print(plain(f"Wrote {output.absolute()}, with {findings}."), soft_wrap=True)
