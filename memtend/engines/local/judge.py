"""The `local` engine's verdicts: merge what is safely the same, and raise likely conflicts."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence

from memtend.engines.local.compare import Comparison, Relation, compare, same_intent
from memtend.rules.guards import is_hearsay
from memtend.schemas.memory import Memory
from memtend.schemas.policy import Policy
from memtend.schemas.verdict import Action, JudgeBatch, Judgement, Link, Promotion, Verdict
from memtend.text.technologies import technologies_in

Memories = Mapping[str, Memory]

_AT_ODDS = (Relation.CHANGED, Relation.CONTRADICTORY)
_REASONS = {
    Relation.SAME: "One restates the other.",
    Relation.CHANGED: "The later one says that this has changed.",
    Relation.CONTRADICTORY: "They are about the same thing, and cannot both hold.",
}


def judge(batches: Sequence[JudgeBatch], policy: Policy) -> list[Judgement]:
    """Pairs are settled across all batches at once, so that no two verdicts work at odds."""
    known = {m.id: m for batch in batches for m in batch.shown.values()}
    links = {
        frozenset((link.memory_id, link.other_id)): _earlier_first(link, known)
        for batch in batches
        for link in batch.links
    }
    closest_first = sorted(links.values(), key=lambda link: -link.similarity)
    found = compare([_pair(link, known) for link in closest_first])
    every = list(zip(closest_first, found, strict=True))
    compared = [(link, each) for link, each in every if _comparable(*_sides(link, known))]
    one_intent = {
        frozenset((link.memory_id, link.other_id))
        for link, each in every
        if _in_different_projects(*_sides(link, known))
        and same_intent(_pair(link, known), each, link.similarity)
    }
    projects = policy.consolidation.promotion_projects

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
            promotions=tuple(_promotions(batch, known, one_intent, projects)),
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
        a, b = _sides(link, known)
        for loser, survivor in ((a, b), (b, a)) if comparison.keep_later else ((b, a), (a, b)):
            must_stay = loser.protected or (loser.priority.is_core and is_hearsay(survivor))
            free = loser.id not in verdicts and not must_stay
            if free and survivor.id in shown.get(loser.id, ()):
                if _survivor(survivor.id, verdicts) != loser.id:
                    verdicts[loser.id] = Verdict(
                        memory_id=loser.id,
                        action=Action.MERGE,
                        other_id=survivor.id,
                        reason=_REASONS[comparison.relation],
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
        sides = (link.other_id, link.memory_id)
        if comparison.relation not in _AT_ODDS or merged.intersection(sides):
            continue
        for ours, theirs in (sides, sides[::-1]):
            if ours not in verdicts and theirs in shown.get(ours, ()):
                verdicts[ours] = Verdict(
                    memory_id=ours,
                    action=Action.CONFLICT,
                    other_id=theirs,
                    reason=_REASONS[comparison.relation],
                )
                break


def _promotions(
    batch: JudgeBatch, known: Memories, one_intent: Container[frozenset[str]], projects: int
) -> Iterator[Promotion]:
    alike = defaultdict(list)
    for link in batch.links:
        if frozenset((link.memory_id, link.other_id)) in one_intent:
            alike[link.memory_id].append(known[link.other_id])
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
                tech=technologies_in(text),
            )


def _survivor(memory_id: str, verdicts: Mapping[str, Verdict]) -> str:
    while memory_id in verdicts:
        memory_id = str(verdicts[memory_id].other_id)
    return memory_id


def _sides(link: Link, known: Memories) -> tuple[Memory, Memory]:
    return known[link.memory_id], known[link.other_id]


def _earlier_first(link: Link, known: Memories) -> Link:
    """Of two that were said at once, the one being judged counts as the later."""
    ours, theirs = _sides(link, known)
    is_earlier = ours.created_at < theirs.created_at
    return link if is_earlier else link.but(memory_id=theirs.id, other_id=ours.id)


def _pair(link: Link, known: Memories) -> tuple[str, str]:
    return known[link.memory_id].text, known[link.other_id].text


def _in_different_projects(a: Memory, b: Memory) -> bool:
    return bool(a.project and b.project and a.project != b.project)


def _comparable(a: Memory, b: Memory) -> bool:
    generalises = a.id in b.derived_from or b.id in a.derived_from
    return not generalises and not _in_different_projects(a, b)
