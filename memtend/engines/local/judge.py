"""The `local` engine's verdicts: merge what is safely the same, and raise likely conflicts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from memtend.engines.local.lexicon import TECHNOLOGIES, tokenize
from memtend.engines.local.pairs.compare import Comparison, Pair, Relation, compare, same_intent
from memtend.rules.guards import is_hearsay
from memtend.schemas.memory import Memory
from memtend.schemas.policy import Policy
from memtend.schemas.verdict import Action, JudgeBatch, Judgement, Link, Promotion, Verdict

Memories = Mapping[str, Memory]


def judge(batches: Sequence[JudgeBatch], policy: Policy) -> list[Judgement]:
    """Pairs are settled across all batches at once, so that no two verdicts work at odds."""
    known = {m.id: m for batch in batches for m in batch.shown.values()}
    links = {
        frozenset((link.memory_id, link.other_id)): link
        for batch in batches
        for link in batch.links
        if _comparable(known[link.memory_id], known[link.other_id])
    }
    closest_first = sorted(links.values(), key=lambda link: -link.similarity)
    pairs = [_pair(link, known) for link in closest_first]
    compared = list(
        zip(closest_first, compare(pairs, local_models=policy.local_models), strict=True)
    )

    shown: dict[str, set[str]] = {}
    for batch in batches:
        ids = set(batch.shown)
        shown.update((memory.id, ids) for memory in batch.memories)
    verdicts = _merges(compared, known, shown)
    _add_conflicts(compared, shown, verdicts)
    keep = {
        memory_id: Verdict(memory_id=memory_id, action=Action.KEEP, reason="Nothing repeats it.")
        for memory_id in shown.keys() - verdicts.keys()
    }
    verdicts |= keep
    return [
        Judgement(
            key=batch.key,
            verdicts=tuple(verdicts[memory.id] for memory in batch.memories),
            promotions=tuple(_promotions(batch, known, policy.consolidation.promotion_projects)),
        )
        for batch in batches
    ]


def _merges(
    compared: Sequence[tuple[Link, Comparison]], known: Memories, shown: Mapping[str, set[str]]
) -> dict[str, Verdict]:
    verdicts: dict[str, Verdict] = {}
    for link, comparison in compared:
        if comparison.relation is not Relation.SAME:
            continue
        a, b = known[link.memory_id], known[link.other_id]
        for loser, survivor in ((a, b), (b, a)) if comparison.keep_b else ((b, a), (a, b)):
            must_stay = loser.protected or (loser.priority.is_core and is_hearsay(survivor))
            free = loser.id not in verdicts and not must_stay
            if free and survivor.id in shown.get(loser.id, ()):
                if _survivor(survivor.id, verdicts) != loser.id:
                    verdicts[loser.id] = Verdict(
                        memory_id=loser.id,
                        action=Action.MERGE,
                        other_id=survivor.id,
                        reason=comparison.reason,
                    )
                break
    return verdicts


def _add_conflicts(
    compared: Sequence[tuple[Link, Comparison]],
    shown: Mapping[str, set[str]],
    verdicts: dict[str, Verdict],
) -> None:
    """A memory that is merged away leaves its quarrels to its survivor's own neighbours."""
    merged = set(verdicts)
    for link, comparison in compared:
        sides = (link.memory_id, link.other_id)
        if comparison.relation is not Relation.CONFLICT or merged.intersection(sides):
            continue
        for ours, theirs in (sides, sides[::-1]):
            if ours not in verdicts and theirs in shown.get(ours, ()):
                verdicts[ours] = Verdict(
                    memory_id=ours,
                    action=Action.CONFLICT,
                    other_id=theirs,
                    reason=comparison.reason,
                )
                break


def _promotions(batch: JudgeBatch, known: Memories, projects: int) -> Iterator[Promotion]:
    alike = defaultdict(list)
    for link in batch.links:
        ours, theirs = known[link.memory_id], known[link.other_id]
        if _in_different_projects(ours, theirs) and same_intent(_pair(link, known)):
            alike[ours.id].append(theirs)
    taken: set[str] = set()
    for memory_id, others in alike.items():
        group = [memory for memory in (known[memory_id], *others) if memory.id not in taken]
        count = len({memory.project for memory in group})
        if count >= projects:
            taken.update(memory.id for memory in group)
            text = min((memory.text for memory in group), key=len)
            yield Promotion(
                memory_ids=tuple(memory.id for memory in group),
                reason=f"{count} projects hold the same.",
                text=text,
                tech=tuple(sorted(TECHNOLOGIES.names_in(tokenize(text)))),
            )


def _survivor(memory_id: str, verdicts: Mapping[str, Verdict]) -> str:
    while memory_id in verdicts:
        memory_id = str(verdicts[memory_id].other_id)
    return memory_id


def _pair(link: Link, known: Memories) -> Pair:
    return Pair(known[link.memory_id].text, known[link.other_id].text, link.similarity)


def _in_different_projects(a: Memory, b: Memory) -> bool:
    return bool(a.project and b.project and a.project != b.project)


def _comparable(a: Memory, b: Memory) -> bool:
    generalises = a.id in b.derived_from or b.id in a.derived_from
    return not generalises and not _in_different_projects(a, b)
