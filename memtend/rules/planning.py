"""Turning an engine's verdicts into the steps of a plan. The model proposes; this decides."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from memtend.rules import marks
from memtend.rules.guards import GuardContext, GuardInput, first_refusal, may_enter_core, unsound
from memtend.rules.merging import absorb, confirm
from memtend.rules.time.endings import (
    both_are_true,
    is_replaced_at_once,
    may_end,
    projects_agree,
    refusal_to_forget,
)
from memtend.rules.time.following import following_steps
from memtend.schemas.memory import Memory, Priority, RequestToForget, Status
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.review import ReviewKind, ReviewQuestion, ReviewStatus
from memtend.schemas.verdict import Action, Refusal, Ruling, Verdict


class Planner:
    """Plays verdicts out on a working copy of the memories, then reports the difference.

    `newcomers` are candidates and suggestions: they enter the corpus unless a verdict stops them.
    Those of one conversation come in the order in which they were said.
    """

    def __init__(
        self,
        stored: Mapping[str, Memory],
        newcomers: Iterable[Memory],
        context: GuardContext,
    ) -> None:
        self._stored = stored
        said = {m.id: m.but(status=Status.ACTIVE) for m in newcomers}
        self._places = {memory_id: place for place, memory_id in enumerate(said)}
        self._requests = {i: m for i, m in said.items() if isinstance(m, RequestToForget)}
        self._newcomers = {i: m for i, m in said.items() if i not in self._requests}
        self._working = {**stored, **self._newcomers}
        self._disputed = set(context.disputed)
        self._context = replace(context, disputed=self._disputed)
        self._merged_into: dict[str, str] = {}
        self._absorbed: dict[str, list[Memory]] = defaultdict(list)
        self._deleted: set[str] = set()
        # What its speaker took back, with the words that did it.
        self._taken_back: dict[str, Memory] = {}
        self._changes: dict[tuple[str, str], Verdict] = {}
        self._accepted: dict[str, Verdict] = {}
        self._questions: list[tuple[ReviewKind, list[str], Ruling]] = []
        self._without_effect: list[Ruling] = []

    def decide(self, rulings: Iterable[Ruling]) -> tuple[list[Step], list[Ruling]]:
        """The steps, and the verdicts that change nothing."""
        by_action = defaultdict(list)
        for ruling in map(self._checked_for_requests, rulings):
            if ruling.refusal:
                self._without_effect.append(ruling)
            else:
                by_action[ruling.verdict.action].append(ruling.verdict)

        for verdict in by_action[Action.FORGET]:
            self._forget(verdict)
        for verdict in by_action[Action.CHANGE]:
            self._follow(verdict)
        # Conflicts come before the rest, so that no other verdict can settle one.
        for verdict in by_action[Action.CONFLICT]:
            self._dispute(Ruling(verdict=verdict), str(verdict.other_id))
        for action in (Action.MERGE, Action.UPDATE, Action.DELETE):
            for verdict in by_action[action]:
                self._try(verdict)
        for verdict in by_action[Action.KEEP]:
            self._accepted.setdefault(str(verdict.memory_id), verdict)

        steps = [step for memory_id in self._working for step in self._steps_for(memory_id)]
        return [*steps, *self._time_steps(steps), *self._question_steps()], self._without_effect

    def _checked_for_requests(self, ruling: Ruling) -> Ruling:
        """A request is no memory, and only a request makes a run forget."""
        verdict = ruling.verdict
        is_request = verdict.memory_id in self._requests
        is_misplaced = is_request != (verdict.action is Action.FORGET)
        if verdict.action is not Action.KEEP and (
            is_misplaced or verdict.other_id in self._requests
        ):
            return ruling.but(refusal=ruling.refusal or Refusal.UNKNOWN_ID)
        return ruling

    def _forget(self, verdict: Verdict) -> None:
        request, memory = (
            self._requests[str(verdict.memory_id)],
            self._working[str(verdict.other_id)],
        )
        is_later = self._said(memory, last=True) > self._said(request)
        if refusal := refusal_to_forget(request, memory, is_later=is_later):
            self._without_effect.append(Ruling(verdict=verdict, refusal=refusal))
        else:
            self._take_back(memory, request, verdict)

    def _follow(self, verdict: Verdict) -> None:
        sides = [self._working[str(i)] for i in (verdict.memory_id, verdict.other_id)]
        earlier, later = sorted(sides, key=self._said)
        is_unsound = verdict.text and unsound(verdict.text, [earlier], self._context)
        if earlier.id in self._deleted or later.id in self._deleted:
            self._without_effect.append(Ruling(verdict=verdict, refusal=Refusal.STALE))
        elif both_are_true(earlier, later, self._context):
            self._without_effect.append(Ruling(verdict=verdict, refusal=Refusal.DISMISSED))
        elif is_unsound or not projects_agree(earlier, later):
            self._dispute(Ruling(verdict=verdict.but(text=None)), str(verdict.other_id))
        elif earlier.id not in self._stored and is_replaced_at_once(earlier, later):
            if verdict.text:
                self._working[earlier.id] = earlier.but(text=verdict.text)
                self._without_effect.append(Ruling(verdict=verdict))
            else:
                self._take_back(earlier, later, verdict)
        elif may_end(earlier, later, self._context):
            self._changes[earlier.id, later.id] = verdict
        else:
            self._dispute(Ruling(verdict=verdict), str(verdict.other_id))

    def _said(self, memory: Memory, *, last: bool = False) -> tuple[datetime, int]:
        return memory.last_said_at if last else memory.created_at, self._places.get(memory.id, -1)

    def _take_back(self, memory: Memory, words: Memory, verdict: Verdict) -> None:
        self._deleted.add(memory.id)
        self._taken_back[memory.id] = words
        self._accepted[memory.id] = verdict

    def _time_steps(self, steps: Sequence[Step]) -> Iterator[Step]:
        changed = {c.memory.id: c.after for step in steps for c in step.changes}
        left = {i: m for i, m in {**self._stored, **changed}.items() if m}
        pairs = {(self._root(a), self._root(b)): v for (a, b), v in self._changes.items()}
        changes = {(a, b): v for (a, b), v in pairs.items() if a != b and {a, b} <= left.keys()}
        return following_steps(left, set(changed), changes, self._context)

    def _try(self, verdict: Verdict) -> None:
        memory = self._working[str(verdict.memory_id)]
        is_merge = verdict.action is Action.MERGE
        survivor = self._working[self._root(str(verdict.other_id))] if is_merge else None
        if survivor and (survivor.protected or memory.id in self._newcomers):
            # A repeat only confirms, and only an update may ask to reword what is protected.
            verdict = verdict.but(text=None)
        case = GuardInput(verdict, memory, survivor, self._context)

        if refusal := self._obstacle(case) or first_refusal(case):
            ruling = Ruling(verdict=verdict, refusal=refusal)
            if refusal is Refusal.TEXTS_CLASH:
                self._dispute(ruling, case.target.id)
            elif refusal is Refusal.NEEDS_APPROVAL:
                self._questions.append((ReviewKind.REWORDING, [case.target.id], ruling))
            else:
                self._without_effect.append(ruling)
            return

        self._accepted[memory.id] = verdict
        if verdict.action is Action.DELETE:
            self._deleted.add(memory.id)
        elif survivor:
            self._merged_into[memory.id] = survivor.id
            self._absorbed[survivor.id] += [memory, *self._absorbed.pop(memory.id, [])]
            self._working[survivor.id] = survivor.but(text=case.new_text or survivor.text)
        else:
            given = verdict.model_dump(include={"text", "scope", "priority", "project"})
            self._working[memory.id] = memory.but(**{k: v for k, v in given.items() if v})

    def _obstacle(self, case: GuardInput) -> Refusal | None:
        """What the plan's other verdicts rule out."""
        if case.memory.id in self._taken_back:
            return Refusal.STALE
        if (words := self._taken_back.get(case.target.id)) and (
            self._said(case.memory, last=True) > self._said(words)
        ):
            return Refusal.SAID_LATER
        if case.target.valid_to and case.memory.id not in self._newcomers:
            return Refusal.ENDED
        taken_in = self._absorbed.get(case.memory.id, [])
        if case.verdict.action is Action.DELETE and taken_in:
            return Refusal.SURVIVOR
        if not case.survivor:
            return None
        if case.survivor.id == case.memory.id:
            return Refusal.MERGE_CYCLE
        # Whatever this memory took in moves on with it, so that must fit the survivor too.
        unchanged = case.verdict.but(text=None)
        refusals = (first_refusal(replace(case, verdict=unchanged, memory=m)) for m in taken_in)
        return Refusal.SURVIVOR if any(refusals) else None

    def _dispute(self, ruling: Ruling, other_id: str) -> None:
        sides = [str(ruling.verdict.memory_id), other_id]
        one, other = (self._working[side] for side in sides)
        if one.subject != other.subject:
            self._without_effect.append(ruling.but(refusal=Refusal.OTHER_SUBJECT))
        elif one.valid_to or other.valid_to or self._deleted.intersection(sides):
            self._without_effect.append(ruling.but(refusal=Refusal.ENDED))
        elif both_are_true(one, other, self._context):
            self._without_effect.append(ruling.but(refusal=Refusal.DISMISSED))
        else:
            self._questions.append((ReviewKind.CONFLICT, sides, ruling))
            self._disputed.update(sides)

    def _root(self, memory_id: str) -> str:
        while memory_id in self._merged_into:
            memory_id = self._merged_into[memory_id]
        return memory_id

    def _steps_for(self, memory_id: str) -> Iterator[Step]:
        if memory_id in self._merged_into:
            return
        absorbed = self._absorbed.get(memory_id, [])
        group = [memory_id, *(memory.id for memory in absorbed)]
        rulings = [Ruling(verdict=self._accepted[i]) for i in group if i in self._accepted]
        before, after = self._stored.get(memory_id), self._outcome(memory_id, absorbed)
        after, wants_core, settles = self._admit_to_core(before, after)

        merged_away = [self._stored[memory.id] for memory in absorbed if memory.id in self._stored]
        changes = [self._change(Operation.MERGE, memory, None, rulings) for memory in merged_away]
        if merged_away or after != before:
            operation = Operation.MERGE if merged_away and before else _operation(before, after)
            changes.insert(0, self._change(operation, before, after, rulings))

        if changes:
            # Reading its messages again must not bring back what was taken back.
            taken_back = marks.rereading(before) if before and memory_id in self._taken_back else ()
            yield Step(
                changes=tuple(changes),
                rulings=tuple(rulings),
                settles=settles,
                dismisses=tuple(taken_back),
            )
        elif wants_core and after:
            self._without_effect += [r.but(refusal=Refusal.NEEDS_APPROVAL) for r in rulings]
        else:
            self._without_effect += rulings
        if after:
            self._working[memory_id] = after
        if after and wants_core:
            reason = "It reads as a standing rule. In the core it would be in every prompt."
            yield Step(question=self._question(ReviewKind.CORE, [memory_id], reason))

    def _outcome(self, memory_id: str, absorbed: Sequence[Memory]) -> Memory | None:
        if memory_id in self._deleted:
            return None
        memory = self._working[memory_id]
        if merged := [other for other in absorbed if other.id not in self._newcomers]:
            unchanged = memory.text == self._stored.get(memory_id, memory).text
            memory = absorb(memory, merged, reworded=not unchanged)
        return confirm(memory, [other for other in absorbed if other.id in self._newcomers])

    def _admit_to_core(
        self, before: Memory | None, after: Memory | None
    ) -> tuple[Memory | None, bool, dict[str, ReviewStatus]]:
        """The memory at the priority it may have; whether to ask for more; the review it ends."""
        if after is None or after == before:
            return after, False, {}
        may_enter = may_enter_core(after, self._context.policy)
        review = self._context.nominated.get(after.id)
        if review and may_enter and not after.priority.is_core and after.id not in self._disputed:
            return after.but(priority=Priority.STRONG), False, {review: ReviewStatus.APPROVED}
        own = self._working[after.id].priority
        rises = own.is_core and not (before and before.priority.is_core)
        if rises and not may_enter:
            return after.but(priority=before.priority if before else Priority.PREFERENCE), True, {}
        return after, False, {}

    def _change(
        self, operation: Operation, before: Memory | None, after: Memory | None, why: list[Ruling]
    ) -> Change:
        change = Change(operation=operation, before=before, after=after, reason="Newly learnt.")
        own = self._accepted.get(change.memory.id)
        if operation in (Operation.MERGE, Operation.CONFIRM) and after:
            own = why[-1].verdict
        return change.but(reason=own.reason, basis=own.basis) if own else change

    def _question_steps(self) -> Iterator[Step]:
        for kind, ids, ruling in self._questions:
            verdict = ruling.verdict
            reason = verdict.reason
            if ruling.refusal is Refusal.TEXTS_CLASH:
                reason = "They look alike, but differ in a number, a negation or who does what."
            has_text = kind is ReviewKind.REWORDING or verdict.action is Action.CHANGE
            question = self._question(kind, ids, reason).but(
                proposal=verdict.text if has_text else None, basis=verdict.basis
            )
            yield Step(question=question, rulings=(ruling,))

    def _question(self, kind: ReviewKind, ids: list[str], reason: str) -> ReviewQuestion:
        texts = tuple(self._working[memory_id].text for memory_id in ids)
        return ReviewQuestion(kind=kind, memory_ids=tuple(ids), texts=texts, reason=reason)


def _operation(before: Memory | None, after: Memory | None) -> Operation:
    if before is None:
        return Operation.CREATE
    if after is None:
        return Operation.DELETE
    evidence = ("citations", "renewed_at", "created_at", "valid_from")
    only_evidence = after.but(**{name: getattr(before, name) for name in evidence}) == before
    return Operation.CONFIRM if only_evidence else Operation.UPDATE
