"""Precision and recall by language, on examples that no head was fitted on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from memtend.engines.local.compare import Relation, compare
from memtend.engines.local.selection.choosing import lasts
from memtend.models.heads.errands import second_opinions
from memtend.models.heads.risks import risks_in
from memtend.models.heads.sentences import ABOUT_THE_WORK, LASTING, Label, score
from memtend.schemas.policy import Privacy
from training.reading import ExampleChat, ExamplePair, ExampleRisk

# An example's language, whether it was chosen, and whether it should have been.
Trial = tuple[str, bool, bool]

_AT_ODDS = (Relation.CHANGED, Relation.CONTRADICTORY)


def of_sentences(chats: Sequence[ExampleChat]) -> Iterator[str]:
    found = score([[example.sentence for example in chat.examples] for chat in chats])
    scored = []
    for chat, first in zip(chats, found, strict=True):
        texts = [example.text for example in chat.examples]
        final = first if chat.at_work else second_opinions(texts, first)
        scored += [
            (chat, example.label, example.text, scores)
            for example, scores in zip(chat.examples, final, strict=True)
            if example.label
        ]
    for privacy, wanted in ((Privacy.PERSONAL, LASTING), (Privacy.SHARED, ABOUT_THE_WORK)):
        trials = [
            (chat.language, lasts(text, scores, privacy), label in wanted)
            for chat, label, text, scores in scored
            if chat.at_work == (privacy is Privacy.SHARED)
        ]
        yield from _table(f"Sentences kept in a {privacy} corpus", trials)
    for label in (Label.OTHER_PERSON, Label.HYPOTHETICAL, Label.SHOWN, Label.TASK):
        kept = [
            lasts(text, scores, Privacy.SHARED if chat.at_work else Privacy.PERSONAL)
            for chat, given, text, scores in scored
            if given is label
        ]
        yield f"Wrongly kept, of those labelled {label}: {sum(kept)} of {len(kept)}"


def of_pairs(pairs: Sequence[ExamplePair]) -> Iterator[str]:
    found = compare([(pair.earlier, pair.later) for pair in pairs])
    for title, wanted in (
        ("Pairs merged", (Relation.SAME,)),
        ("Pairs found changed or contradictory", _AT_ODDS),
        ("Pairs found changed", (Relation.CHANGED,)),
    ):
        trials = [
            (pair.language, each.relation in wanted, pair.label in wanted)
            for pair, each in zip(pairs, found, strict=True)
        ]
        yield from _table(title, trials)


def of_risks(examples: Sequence[ExampleRisk]) -> Iterator[str]:
    held = risks_in(each.text for each in examples)
    trials = [(each.language, each.text in held, bool(each.risk)) for each in examples]
    yield from _table("Statements held for approval", trials)
    for risk in dict.fromkeys(each.risk for each in examples):
        own = [each.text in held for each in examples if each.risk is risk]
        yield f"Held, of those labelled {risk or 'none'}: {sum(own)} of {len(own)}"


def _table(title: str, trials: Sequence[Trial]) -> Iterator[str]:
    by_language = defaultdict(list)
    for trial in trials:
        by_language[trial[0]].append(trial)
    yield f"\n{title}\n  language  examples  precision  recall"
    for language, own in (*sorted(by_language.items()), ("all", trials)):
        right = sum(chosen and wanted for _, chosen, wanted in own)
        precision, recall = (right / max(1, sum(trial[at] for trial in own)) for at in (1, 2))
        yield f"  {language:<8}  {len(own):>8}  {precision:>9.2f}  {recall:>6.2f}"
