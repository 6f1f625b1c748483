"""The `local` engine's verdicts: merge what is safely the same, and find changes and conflicts."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence

from memtend.engines.local.compare import (
    Comparison,
    Relation,
    are_of_two_speakers,
    compare,
    same_intent,
)
from memtend.engines.local.forgetting import verdicts_on
from memtend.engines.local.new_values import replaced_values
from memtend.engines.local.remainders import remainders
from memtend.rules.guards import is_hearsay
from memtend.schemas.conversation import Role
from memtend.schemas.memory import Memory, RequestToForget
from memtend.schemas.policy import Policy
from memtend.schemas.verdict import Action, JudgeBatch, Judgement, Link, Promotion, Verdict
from memtend.text.technologies import technologies_in
from memtend.text.terms import read

Memories = Mapping[str, Memory]

_AT_ODDS = (Relation.CHANGED, Relation.CONTRADICTORY)
# Of a team's facts, several that seem at odds often hold side by side.
_SURE_OF_A_TEAM = 0.85
# Below this cosine, two rules that are only likely at odds are mostly about different things.
_CLOSE = 0.55
# Talk between people is kept generously, and much of it only sounds alike.
_SURE_IN_TALK = 0.98
# There the head is hardly ever so sure of two texts that are further apart, so it is not asked.
_CLOSE_IN_TALK = 0.85
_UNNAMED = {"", *(role.title() for role in Role)}
_REASONS = {
    Relation.SAME: "One restates the other.",
    Relation.CHANGED: "The later one says that this has changed.",
    Relation.COMPATIBLE: "The later one gives another value for the same thing.",
    Relation.CONTRADICTORY: "They are about the same thing, and cannot both hold.",
}


def judge(batches: Sequence[JudgeBatch], policy: Policy) -> list[Judgement]:
    """Pairs are settled across all batches at once, so that no two verdicts work at odds."""
    known = {m.id: m for batch in batches for m in batch.shown.values()}
    in_talk = _subjects_in_talk(known)
    links = {
        frozenset((link.memory_id, link.other_id)): _earlier_first(link, known)
        for batch in batches
        for link in batch.links
        if not isinstance(known[link.memory_id], RequestToForget)
        if link.similarity >= _CLOSE_IN_TALK or known[link.memory_id].subject not in in_talk
    }
    closest_first = sorted(links.values(), key=lambda link: -link.similarity)
    found = compare([_pair(link, known) for link in closest_first])
    every = list(zip(closest_first, found, strict=True))
    compared = [
        (link, each)
        for link, each in every
        if _comparable(*_sides(link, known))
        if known[link.memory_id].subject not in in_talk or _holds_in_talk(_pair(link, known), each)
    ]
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
    merges = _merges(compared, known, shown)
    verdicts = defaultdict(list)
    for verdict in (
        *merges.values(),
        *_disagreements(compared, known, shown, merges),
        *(verdict for batch in batches for verdict in _forgettings(batch)),
    ):
        verdicts[verdict.memory_id].append(verdict)
    for memory_id in shown.keys() - verdicts.keys():
        keep = Verdict(memory_id=memory_id, action=Action.KEEP, reason="Nothing repeats it.")
        verdicts[memory_id].append(keep)
    return [
        Judgement(
            key=batch.key,
            verdicts=tuple(each for memory in batch.memories for each in verdicts[memory.id]),
            promotions=tuple(_promotions(batch, known, one_intent, projects)),
        )
        for batch in batches
    ]


def _subjects_in_talk(known: Memories) -> set[str | None]:
    speakers = defaultdict(set)
    for memory in known.values():
        speakers[memory.subject].add(read(memory.text).speaker)
    return {subject for subject, names in speakers.items() if subject and len(names - _UNNAMED) > 1}


def _holds_in_talk(pair: tuple[str, str], found: Comparison) -> bool:
    """There a merge may lose no word that tells something."""
    a, b = (set(read(text).content) for text in pair)
    return found.at_odds >= _SURE_IN_TALK or (found.alike >= _SURE_IN_TALK and (a <= b or b <= a))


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


def _disagreements(
    compared: Sequence[tuple[Link, Comparison]],
    known: Memories,
    shown: Mapping[str, set[str]],
    merged: Container[str],
) -> Iterator[Verdict]:
    """A memory that is merged away leaves its quarrels to its survivor's own neighbours."""
    unmerged = {
        link: each
        for link, each in compared
        if link.memory_id not in merged and link.other_id not in merged
    }
    old_values = _old_values(unmerged, known)
    at_odds = [
        (k, each) for k, each in unmerged.items() if each.relation in _AT_ODDS or old_values.get(k)
    ]
    sure = [k for k, each in at_odds if old_values.get(k) or _is_sure(each, known[k.memory_id])]
    parts = remainders([_pair(link, known) for link in sure], [old_values.get(k) for k in sure])
    left = dict(zip(sure, parts, strict=True))
    in_conflict: set[str] = set()
    for link, comparison in at_odds:
        is_change = left.get(link) is not None
        # A person's own doubtful pairs are too many to ask about, and both stand.
        if not is_change and known[link.memory_id].subject:
            continue
        if link.similarity < _CLOSE and comparison.at_odds < _SURE_OF_A_TEAM and not is_change:
            continue
        sides = (link.other_id, link.memory_id)
        for ours, theirs in (sides, sides[::-1]):
            if theirs in shown.get(ours, ()) and (is_change or ours not in in_conflict):
                in_conflict.add(ours)
                yield Verdict(
                    memory_id=ours,
                    action=Action.CHANGE if is_change else Action.CONFLICT,
                    other_id=theirs,
                    text=left.get(link) or None,
                    reason=_REASONS[comparison.relation],
                )
                break


def _old_values(compared: Mapping[Link, Comparison], known: Memories) -> dict[Link, str | None]:
    """Only for what one person has said of themselves, at two times."""
    links = [
        link
        for link, each in compared.items()
        for earlier, later in [_sides(link, known)]
        if earlier.subject and earlier.created_at < later.created_at
        if each.relation is not Relation.SAME and not are_of_two_speakers(earlier.text, later.text)
    ]
    found = replaced_values([_pair(k, known) for k in links], [k.similarity for k in links])
    return dict(zip(links, found, strict=True))


def _is_sure(comparison: Comparison, earlier: Memory) -> bool:
    return bool(earlier.subject) or comparison.at_odds >= _SURE_OF_A_TEAM


def _forgettings(batch: JudgeBatch) -> Iterator[Verdict]:
    for request in batch.memories:
        if isinstance(request, RequestToForget):
            near = (batch.shown[k.other_id] for k in batch.links if k.memory_id == request.id)
            yield from verdicts_on(request, [m for m in near if m.created_at <= request.created_at])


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
