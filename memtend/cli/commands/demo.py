"""`demo`: the whole pipeline on the bundled example."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from memtend.cli import options
from memtend.cli.opening import ensure_corpus, flow_session, open_home
from memtend.cli.output import out, plain, print_json

if TYPE_CHECKING:
    from memtend.home import Home

app = typer.Typer()

EXAMPLE = Path(__file__).parents[2] / "example"
CONVERSATIONS = str(EXAMPLE / "conversations.jsonl")
CORPUS = "demo"
QUESTION = "A payment failed. Can I send it again?"
PAST_QUESTION, PAST_DAY = "Who carries our parcels?", "2026-01-15"

# Each thing that the demo shows is read back from the analysts' views.
_OF_DEMO = f"corpus = '{CORPUS}'"
FINDINGS = {
    "Learnt, with the number of conversations behind each": f"""
        SELECT evidence || 'x  ' || text FROM memories WHERE {_OF_DEMO} AND source = 'pipeline'
        ORDER BY evidence DESC, created_at LIMIT 5""",
    "A duplicate merged": f"""
        SELECT if(after IS NULL, 'went:  ', 'stays: ') || (before ->> 'text') FROM audit_log
        WHERE {_OF_DEMO} AND operation = 'merge' ORDER BY seq""",
    "A conflict raised for a person to settle": f"""
        SELECT m.created_at::DATE || '  ' || text FROM reviews r
        JOIN memories m ON list_contains(r.memory_ids, m.id)
        WHERE r.{_OF_DEMO} AND r.kind = 'conflict' AND r.status = 'open'
        ORDER BY r.id, m.created_at""",
    "A change followed, with the old value kept as history": f"""
        SELECT format('{{}} to {{:<10}}  {{}}', valid_from::DATE::TEXT,
                      coalesce(valid_to::DATE::TEXT, 'now'), text)
        FROM memory_history WHERE {_OF_DEMO}
        AND (valid_to IS NOT NULL OR id IN (SELECT superseded_by FROM memory_history))
        ORDER BY valid_from""",
    "Forgotten, as its date had passed": f"""
        SELECT before ->> 'text' FROM audit_log WHERE {_OF_DEMO} AND operation = 'expire'""",
    "Spared despite its date, as a person wrote it": f"""
        SELECT text FROM memories WHERE {_OF_DEMO} AND protected AND expires_at < now()""",
}


@app.command()
def demo(
    home: options.HomeOption = options.DEFAULT_HOME, as_json: options.JsonOption = False
) -> None:
    """Run the whole pipeline on the bundled example, in a corpus named demo."""
    from memtend.client import Client
    from memtend.publish import analysts

    place = open_home(home)
    run_id = _curate_the_example(place)
    shown = {"A secret redacted before anything was stored": [_a_redacted_message(place)]}
    shown |= {
        heading: [line for (line,) in analysts.query(place, query).rows]
        for heading, query in FINDINGS.items()
    }
    with Client(place.root) as client:
        recalled = client.recall(QUESTION, corpus=CORPUS, budget=130).text
        then = client.recall(PAST_QUESTION, corpus=CORPUS, as_of=PAST_DAY, limit=1).memories
    shown[f'As of {PAST_DAY}, for "{PAST_QUESTION}"'] = [memory.text for memory in then]
    shown[f'Recalled for "{QUESTION}"'] = recalled.splitlines()

    if as_json:
        print_json({"run_id": run_id, "corpus": CORPUS, "shown": shown})
        return
    for heading, lines in shown.items():
        out.print(f"\n{heading}", style="bold")
        for line in lines:
            out.print(plain(f"  {line}"), soft_wrap=True)
    out.print(
        f"\nNext: memtend review list. To remove it: memtend corpus delete {CORPUS}", style="dim"
    )


def _curate_the_example(home: "Home") -> str:
    from memtend.actions.import_ import import_records
    from memtend.actions.manual_run import local_user
    from memtend.sources.reader import Reader
    from memtend.store.database import Store
    from memtend.store.tables import memories

    ensure_corpus(home, CORPUS, None)
    with Store(home).read() as tx:
        is_empty = not memories.tokens(tx, CORPUS, enough=1)
    if is_empty:
        records = list(Reader().memories([EXAMPLE / "memories.jsonl"]))
        import_records(home, CORPUS, records, local_user())
    with flow_session(home, CORPUS):
        from memtend.flows.consolidate import consolidate_corpus
        from memtend.flows.curate import curate_corpus

        summary = curate_corpus(home=home.root, corpus=CORPUS, sources=(CONVERSATIONS,))
        consolidate_corpus(home=home.root, corpus=CORPUS)
    return summary.run_id


def _a_redacted_message(home: "Home") -> str:
    from memtend.privacy.redactor import Redactor
    from memtend.schemas.policy import Privacy
    from memtend.sources.reader import Reader

    redactor = Redactor(Privacy.SHARED, home.policy(CORPUS).redaction, home.key)
    first = next(Reader().conversations([CONVERSATIONS]))
    return redactor.conversation(first).conversation.messages[0].content
