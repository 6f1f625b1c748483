"""`assess`: measuring and gating a memory, or the design of one."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from memtend.cli import options
from memtend.cli.assess import results as show
from memtend.cli.assess.inputs import (
    AccuracyOption,
    ChosenCorpusOption,
    ModelOption,
    PriceOption,
    PrintSampleOption,
    SampleOption,
    SpecArgument,
    chosen_file,
    existing_home,
    name_of,
)
from memtend.cli.opening import open_home
from memtend.cli.reading import EncodingOption, FileOptions
from memtend.errors import InputError

app = typer.Typer(help="Measure a memory or a design. Exit 2 is a finding, and exit 4 a stop.")

# The sample is so small that an ordinary budget would hold all of it.
_BUDGET, _SAMPLE_BUDGET = options.RECALL_BUDGET, 100


@app.command()
def policy(
    file: SpecArgument = None,
    corpus: options.AnyCorpusOption = None,
    sample: SampleOption = False,
    print_sample_spec: PrintSampleOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Check that a policy forgets, surfaces contradictions and can be audited."""
    from memtend.reports.assessments.policy import of_home, of_spec
    from memtend.reports.assessments.specs import read_object

    if spec := chosen_file("policy.json", file, sample, print_sample_spec, corpus=corpus):
        result = of_spec(read_object(spec), name_of(file))
    else:
        result = of_home(open_home(home), corpus)
    show.finish(result, show.policy, as_json)


@app.command()
@options.with_groups
def density(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Markdown or JSON Lines, in place of a corpus."),
    ] = None,
    corpus: ChosenCorpusOption = None,
    every: Annotated[bool, typer.Option("--all", help="List every record and its class.")] = False,
    *,
    files: FileOptions,
    sample: SampleOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Show how much of a memory is facts and skills, and how much is logs and prose."""
    from memtend.cli.assess.density import print_density
    from memtend.reports.assessments.density import assess
    from memtend.reports.assessments.records import from_corpus, from_files
    from memtend.reports.corpus_facts import active_memories, facts_of
    from memtend.schemas.assessment import Finding
    from memtend.schemas.reading import ReadOptions
    from memtend.sources.reader import Reader

    today = datetime.now(UTC).date()
    if first := chosen_file(
        "memories.jsonl", Path(paths[0]) if paths else None, sample, corpus=corpus
    ):
        reader = Reader(files.over(ReadOptions()))
        name = ", ".join(paths or ["the sample"])
        if not (records := from_files(reader, paths or [first])):
            raise InputError(f"There are no memories in {name}. Name Markdown or JSON Lines.")
        result = assess(records, name, today)
        unread = (Finding(code="unreadable", message=f"{each}.") for each in reader.unreadable)
        result = result.but(
            findings=(*result.findings, *unread), notes=(*result.notes, *reader.notes)
        )
    else:
        place = existing_home(home)
        name = facts_of(place, corpus).corpus.name
        result = assess(from_corpus(active_memories(place, name)), name, today)
    if result.graded and not (every or as_json):
        hint = "Classes are estimated by a small model; --all lists each record's."
        result = result.but(notes=(*result.notes, hint))
    show.finish(result, lambda result: print_density(result, every), as_json)


@app.command()
def cost(
    file: SpecArgument = None,
    corpus: ChosenCorpusOption = None,
    days: Annotated[int, typer.Option(min=1, help="The recent days of a corpus to count.")] = 30,
    accuracy: AccuracyOption = None,
    model: ModelOption = None,
    price: PriceOption = None,
    query_endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help="Where agents send their live queries.")
    ] = None,
    sample: SampleOption = False,
    print_sample_spec: PrintSampleOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Set what memory costs to build against what it costs to use."""
    from memtend.reports.assessments.cost import agents_price, is_same_host, of_history, of_spec
    from memtend.reports.assessments.specs import read_spec
    from memtend.reports.corpus_facts import facts_of
    from memtend.schemas.design import CostSpec

    unused = {"corpus": corpus, "model": model, "price": price, "query_endpoint": query_endpoint}
    if path := chosen_file("cost.json", file, sample, print_sample_spec, **unused):
        spec = read_spec(path, CostSpec)
        result = of_spec(
            spec.but(accuracy=spec.accuracy if accuracy is None else accuracy), name_of(file)
        )
    else:
        place = existing_home(home)
        found = facts_of(place, corpus)
        result = of_history(
            found.history,
            found.corpus.name,
            days=days,
            prompt_price=agents_price(price, model, place.policy(found.corpus.name).model),
            accuracy=accuracy,
            shares_endpoint=is_same_host(found.corpus.engine.host, query_endpoint),
        )
    show.finish(result, show.cost, as_json)


@app.command()
def architecture(
    file: SpecArgument = None,
    corpus: ChosenCorpusOption = None,
    window: Annotated[
        int | None, typer.Option(min=1, max=10**12, help="The agents' context window, in tokens.")
    ] = None,
    p99_ms: Annotated[
        int | None, typer.Option(min=0, max=10**12, help="The most that memory may add to a reply.")
    ] = None,
    sample: SampleOption = False,
    print_sample_spec: PrintSampleOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Weigh long context, flat retrieval, structured extraction and agentic memory."""
    from memtend.reports.assessments.architecture import of_history, of_spec
    from memtend.reports.assessments.specs import read_spec
    from memtend.reports.corpus_facts import facts_of
    from memtend.schemas.design import Needs

    given = {"context_window_tokens": window, "p99_ms": p99_ms}
    limits = {name: limit for name, limit in given.items() if limit is not None}
    if path := chosen_file("architecture.json", file, sample, print_sample_spec, corpus=corpus):
        result = of_spec(read_spec(path, Needs).but(**limits), name_of(file))
    else:
        found = facts_of(existing_home(home), corpus)
        result = of_history(found.history, found.corpus.name, found.tokens_for_one_reader, limits)
    show.finish(result, show.architecture, as_json)


@app.command()
def recall(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="Questions and answers, as JSON Lines or CSV."),
    ] = None,
    corpus: ChosenCorpusOption = None,
    subject: options.SubjectOption = None,
    budget: Annotated[
        int | None, typer.Option(min=1, help=f"Tokens for each recall. [default: {_BUDGET}]")
    ] = None,
    min_score: Annotated[float, typer.Option(min=0, max=1, help="Less is a finding.")] = 0.7,
    model: ModelOption = None,
    price: PriceOption = None,
    encoding: EncodingOption = None,
    sample: SampleOption = False,
    print_sample_spec: PrintSampleOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Score your own questions against a corpus, with the cost of each correct answer."""
    if not (path := chosen_file("questions.jsonl", file, sample, print_sample_spec)):
        raise InputError("Name a file of questions and answers. --print-sample-spec shows one.")

    from memtend.reports.assessments.cost import agents_price
    from memtend.reports.assessments.questions import read_questions
    from memtend.reports.assessments.recall import assess, index_of, published_index
    from memtend.reports.corpus_facts import facts_of
    from memtend.schemas.policy import ChatModel
    from memtend.sources.reader import Reader

    questions = read_questions(path, encoding or "utf-8-sig")
    now = datetime.now(UTC)
    if sample and not corpus:
        index = index_of(list(Reader().memories([path.with_name("memories.jsonl")])), now)
        name, settings, built, budget = name_of(None), ChatModel(), None, budget or _SAMPLE_BUDGET
    else:
        place = open_home(home)
        found = facts_of(place, corpus)
        name, built = found.corpus.name, found.construction_usd
        index, settings = published_index(place, name), place.policy(name).model
    result = assess(
        index,
        [question.but(subject=question.subject or subject) for question in questions],
        name,
        now=now,
        budget=budget or _BUDGET,
        min_score=min_score,
        prompt_price=agents_price(price, model, settings),
        construction_usd=built,
    )
    show.finish(result, show.recall, as_json)
