"""What an assessment is given: a file, the bundled sample or a home."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memtend.cli.opening import open_home
from memtend.errors import InputError

if TYPE_CHECKING:
    from memtend.home import Home

SpecArgument = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="A JSON design spec, in place of the home.")
]
SampleOption = Annotated[bool, typer.Option("--sample", help="Assess the bundled sample.")]
PrintSampleOption = Annotated[
    bool, typer.Option("--print-sample-spec", help="Print the sample, to start your own from.")
]
ChosenCorpusOption = Annotated[
    str | None, typer.Option("--corpus", help="The corpus, if the home has several.")
]
ModelOption = Annotated[
    str | None,
    typer.Option(help="The model that your agents use, for its price. [default: the corpus's]"),
]
PriceOption = Annotated[
    float | None, typer.Option(min=0, help="What agents pay for a million prompt tokens, in $.")
]
AccuracyOption = Annotated[
    float | None,
    typer.Option(min=0, max=1, help="The share of answers that are right, such as 0.72."),
]


def chosen_file(
    sample_name: str, file: Path | None, sample: bool, print_it: bool = False, **others: object
) -> Path | None:
    """The file to assess, or None for the home. `others` are options that only a home can use."""
    from memtend.reports.assessments.specs import SAMPLES

    if print_it:
        print((SAMPLES / sample_name).read_text("utf-8"), end="")
        raise typer.Exit
    if file and sample:
        raise InputError("Give a file or --sample, not both.")
    if (file or sample) and (unused := [name for name in others if others[name] is not None]):
        option = f"--{unused[0].replace('_', '-')}"
        raise InputError(f"{option} is for assessing a corpus. Leave out either it or the file.")
    return SAMPLES / sample_name if sample else file


def existing_home(root: Path) -> "Home":
    if not (home := open_home(root)).exists():
        raise InputError(
            f"There is nothing to assess: no file was named, and there is no home at {home.root}. "
            "Name a file or a --home, or try --sample."
        )
    return home


def name_of(file: Path | None) -> str:
    return str(file or "the sample")
