"""Decides, by rules alone, that two statements cannot both hold.

A conflict is one point of contrast in an otherwise shared frame. A second contrast usually means
a second subject: "staging waits 30 s" and "production waits 10 s" are both true.
"""

from dataclasses import dataclass

from memtend.rules import wording
from memtend.rules.terms import CONTENT, Kind, Statement, Term, is_participle
from memtend.rules.vocabulary import CLASSES, ROLES, stem

VALUE = "they give different values"

# Words beside the contrast that may differ, for each word that the two share.
_SLACK = 1.5
_MAX_SLACK = 5
_MOVES = frozenset({"live", "move", "reloc"})
# From this cosine up, unlike words in one place are more often a rewording than a new subject.
_CLOSE = 0.75
# Below this cosine, a contradiction that only the model sees is mostly a change of topic.
_RELATED = 0.55
_TIMES = CLASSES["weekday"] | CLASSES["month"] | CLASSES["daytime"] | CLASSES["frequency"]
_CONDITIONS = frozenset({"in", "on", "at", "for", "dure", "when", "if", "with", "under", "abov"})


@dataclass(frozen=True)
class _Side:
    """A statement, seen against another."""

    statement: Statement
    shared: frozenset[str]
    own: tuple[Term, ...]

    def without(self, keys: frozenset[str]) -> "_Side":
        own = tuple(term for term in self.own if term.key not in keys)
        return _Side(self.statement, self.shared, own)

    def before(self, term: Term) -> list[Term]:
        """What leads up to a term, nearest first."""
        terms = self.statement.terms
        at = next(at for at, other in enumerate(terms) if other is term)
        return [other for other in reversed(terms[:at]) if other.kind is not Kind.FILLER]

    def head(self, term: Term) -> str:
        """The shared word that a term directly precedes: "tokens" in "refresh tokens"."""
        terms = self.statement.terms
        at = next(at for at, other in enumerate(terms) if other is term)
        for other in terms[at + 1 :]:
            if other.key in self.shared:
                return other.key
            if other.kind not in CONTENT and other.key != "'s":
                break
        return ""

    def opens_with(self, term: Term) -> bool:
        """Whether a term is part of the subject, as far as word order shows."""
        return all(
            other.key not in self.shared
            and (other.kind in CONTENT or other.key in ROLES["person"] | {"'s", "all"})
            and not _is_verb(other)
            for other in self.before(term)
            if other.key not in (":", stem(self.statement.speaker.lower()))
        ) and not _is_verb(term)


def contradiction(a: Statement, b: Statement, similarity: float) -> str | None:
    """Why two statements cannot both hold, in a fixed phrase that quotes neither."""
    if not _comparable(a, b):
        return None
    one, other = _sides(a, b)
    slack = min(_MAX_SLACK, _SLACK * len(one.shared))
    if not one.shared or len(one.own) + len(other.own) > slack + 2:
        return None
    cause, contrast = _contrast(one, other, similarity)
    if cause is None:
        return None
    one, other = one.without(contrast), other.without(contrast)
    if len(one.own) + len(other.own) > slack or _other_subjects(one, other, similarity):
        return None
    return cause


def could_conflict(a: Statement, b: Statement, similarity: float) -> bool:
    """False for look-alikes, on which inference models see contradictions that are not there."""
    if not _comparable(a, b):
        return False
    one, other = _sides(a, b)
    cause, contrast = _contrast(one, other, similarity)
    if cause:
        return not _other_subjects(one.without(contrast), other.without(contrast), similarity)
    if _other_openings(one, other) or _other_scopes(one, other) or _other_conditions(one, other):
        return False
    if (a.negated and b.negated) or similarity < _RELATED:
        return False
    return not (_allows_many(a) and _allows_many(b) and bool(a.negated) == bool(b.negated))


def _comparable(a: Statement, b: Statement) -> bool:
    """Two speakers, or two occasions, can differ as they please."""
    if a.speaker != b.speaker or not (a.english and b.english) or a.redacted or b.redacted:
        return False
    if "former" in {key[:6] for key in a.keys ^ b.keys}:
        return False
    is_event = (a.past and b.past and "born" not in a.keys) and a.keys ^ b.keys != {"not"}
    return not (is_event and (a.speaker or a.dated or b.dated))


def _sides(a: Statement, b: Statement) -> tuple[_Side, _Side]:
    shared = frozenset(a.content.keys() & b.content.keys()) - {stem(a.speaker.lower())}
    one, other = (
        _Side(x, shared, tuple(term for key, term in x.content.items() if key not in y.keys))
        for x, y in ((a, b), (b, a))
    )
    if "user" in a.keys & b.keys and not a.speaker:
        return _Side(a, shared | {"user"}, one.own), _Side(b, shared | {"user"}, other.own)
    return one, other


def _contrast(one: _Side, other: _Side, similarity: float) -> tuple[str | None, frozenset[str]]:
    """The first point of contrast, and the words that make it."""
    a, b = one.statement, other.statement
    opposed = wording.opposites(a, b)
    if wording.negation_differs(a, b):
        if any(
            term.negated and term.key in ("alway", "all")
            for term in a.terms + b.terms
            if term.word != "any"
        ):
            return None, frozenset()
        narrowed = any(
            term.negated and side.head(term)
            for side in (one, other)
            for term in side.own
            if not _is_verb(term)
        )
        return None if opposed or narrowed else wording.NEGATION, frozenset()
    if bool(a.negated) != bool(b.negated) and not (a.negated | b.negated).isdisjoint(one.shared):
        return None, frozenset()
    if wording.numbers_differ(a, b):
        numbers = _rival_numbers(one, other)
        return wording.NUMBER if numbers else None, numbers
    if opposed:
        is_subject = _is_subject(one, opposed[0][0]) and _is_subject(other, opposed[0][1])
        return None if is_subject else wording.OPPOSITE, frozenset(opposed[0])
    if not one.own and not other.own:
        return wording.ROLE if wording.roles_differ(a, b) else None, frozenset()
    values = frozenset() if a.negated and b.negated else _rival_values(one, other)
    return VALUE if values else None, values


def _rival_numbers(one: _Side, other: _Side) -> frozenset[str]:
    """Amounts of one kind, and not labels such as "room 4" and "room 7"."""
    ours, theirs = ([t for t in side.own if t.kind is Kind.NUMBER] for side in (one, other))
    if not any(
        x.unit == y.unit or {x.unit, y.unit} <= {"s", "month"} for x in ours for y in theirs
    ):
        is_bare = not all(term.unit for term in ours + theirs)
        if not is_bare or min(len(one.own) - len(ours), len(other.own) - len(theirs)):
            return frozenset()
    if any(map(_is_label, (one, other), (ours[0], theirs[0]))):
        return frozenset()
    if one.statement.past and other.statement.past and "born" not in one.shared:
        if all(term.link in ("in", "on") for term in ours + theirs):
            return frozenset()
    return frozenset(term.key for term in ours + theirs)


def _is_label(side: _Side, number: Term) -> bool:
    before = side.before(number)
    is_last = number is list(side.statement.content.values())[-1]
    in_subject = len(before) <= 1 and all(t.kind in CONTENT and not _is_verb(t) for t in before)
    return in_subject and not is_last and not number.unit and bool(before)


def _rival_values(one: _Side, other: _Side) -> frozenset[str]:
    """Values of one closed class, or two fillers of a slot that takes only one."""
    a, b = one.statement, other.statement
    if not one.own or not other.own:
        return frozenset()
    for name, values in wording.alternatives(a, b).items():
        if name.startswith("scope-") or all(
            _is_subject(side, key) for side in (one, other) for key in values & side.statement.keys
        ):
            continue
        if name not in ("frequency", "diet", "profession") and _allows_many(a) and _allows_many(b):
            return frozenset()
        return values | _TIMES if values <= _TIMES else values
    if len(one.own) > 3 or len(other.own) > 3 or _other_scopes(one, other):
        return frozenset()
    ours, theirs = _filler(one), _filler(other)
    if ours and theirs and _same_slot(one, ours[0], other, theirs[0]):
        return frozenset(term.key for term in ours + theirs) | _MOVES
    return frozenset()


def _filler(side: _Side) -> list[Term]:
    """The last unbroken run of words that only this side has."""
    run: list[Term] = []
    for term in reversed(side.statement.terms):
        if any(term is own for own in side.own) and not (run and _is_verb(term)):
            run.insert(0, term)
        elif run:
            break
    return run


def _same_slot(one: _Side, ours: Term, other: _Side, theirs: Term) -> bool:
    a, b = one.statement, other.statement
    frame = a.keys & b.keys
    if a.past != b.past and "move" not in a.keys | b.keys:
        return False
    if one.opens_with(ours) or other.opens_with(theirs):
        # "Ana leads billing" and "Bo leads billing", but not "Ana lives here" and "Bo lives here".
        both_open = one.opens_with(ours) and other.opens_with(theirs)
        is_the = "is" in frame and all(_is_definite(side) for side in (one, other))
        return both_open and (is_the or not frame.isdisjoint(ROLES["office"]))
    if {"live"} < (a.keys | b.keys) & _MOVES:
        return ours.kind is Kind.NAME and theirs.kind is Kind.NAME
    if _is_verb(ours) or _is_verb(theirs) or ours.link != theirs.link:
        return False
    follows = {side.before(term)[0].key for side, term in ((one, ours), (other, theirs))}
    if not frame.isdisjoint(ROLES["office"]) and follows <= {"is", "are", "by"}:
        return True
    if not frame.isdisjoint(ROLES["single"]) and (not a.speaker or ours.kind is Kind.NAME):
        return not (_allows_many(a) and frame.isdisjoint({"name", "favorit", "onli"}))
    if _allows_many(a) or a.past or a.speaker:
        return False
    if "work" in frame:
        return ours.link in ("at", "as")
    if "like" in frame:
        return bool(one.head(ours)) or len(one.shared) > 2
    # "X is built with A" and "X is built with B" fill one slot; "we use A" leaves room for B.
    named = Kind.NAME in (ours.kind, theirs.kind)
    is_means = "use" in follows or ours.link in ("with", "via", "as", "in", "to", "on")
    frame_size = len(one.shared - {"user"})
    return (named or is_means) and len(follows) == 1 and frame_size >= (1 if "use" in frame else 2)


def _is_definite(side: _Side) -> bool:
    """ "Kafka is our broker" leaves no room for another, as "Kafka is a broker" does."""
    keys = [term.key for term in side.statement.terms]
    return keys[keys.index("is") + 1 :][:1] in (["the"], ["we"], ["user"])


def _other_subjects(one: _Side, other: _Side, similarity: float) -> bool:
    """Whether the words left beside a contrast name different things or circumstances."""
    if _other_openings(one, other) or _other_scopes(one, other) or _other_conditions(one, other):
        return True
    if not one.own or not other.own:
        return False
    ours, theirs = ({term.key for term in side.own} for side in (one, other))
    a, b = one.statement, other.statement
    return (
        any(x in ours and y in theirs for x, y in wording.opposites(a, b))
        or any(values & ours and values & theirs for values in CLASSES.values())
        or all(any(term.kind is Kind.NAME for term in side.own) for side in (one, other))
        or any(
            similarity < _CLOSE or not slot.startswith("after")
            for slot in _slots(one) & _slots(other)
        )
    )


def _other_openings(one: _Side, other: _Side) -> bool:
    opening = [[term for term in side.own if side.opens_with(term)] for side in (one, other)]
    narrowed = any(
        side.head(term) and term.key not in CLASSES["frequency"] | {"onli"}
        for side, terms in zip((one, other), opening, strict=True)
        for term in terms
    )
    return all(opening) or narrowed


def _other_scopes(one: _Side, other: _Side) -> bool:
    ours, theirs = ({term.key for term in side.own} for side in (one, other))
    for name, values in CLASSES.items():
        if name.startswith("scope-") and values & ours and values & theirs:
            return True
    return any(
        term.key in CLASSES["scope-relative"]
        and side.before(term)[:1]
        and side.before(term)[0].key == "'s"
        for side in (one, other)
        for term in side.own
    )


def _other_conditions(one: _Side, other: _Side) -> bool:
    """Each has a circumstance of its own, such as "on trains" and "for reviews"."""
    return all(
        any(term.link in _CONDITIONS and term.kind is not Kind.NUMBER for term in side.own)
        for side in (one, other)
    )


def _slots(side: _Side) -> set[str]:
    """The slots that a side's own nouns fill, each named by its neighbour."""
    nouns = [term for term in side.own if not _is_verb(term)]
    slots = {f"before {side.head(term)}" for term in nouns if side.head(term)}
    for term in nouns:
        before = [other for other in side.before(term) if other.kind is not Kind.NEGATOR]
        if before:
            slots.add("counted" if before[0].kind is Kind.NUMBER else f"after {before[0].key}")
    return slots


def _is_subject(side: _Side, key: str) -> bool:
    term = side.statement.content.get(key)
    return term is not None and side.opens_with(term) and bool(side.head(term))


def _is_verb(term: Term) -> bool:
    is_plural = term.word[0].isupper() and term.word.endswith("s")  # "Logs are kept"
    is_order = term.key in ROLES["command"] and not is_plural
    return term.kind is not Kind.NAME and (is_order or is_participle(term))


def _allows_many(statement: Statement) -> bool:
    return any(
        term.key in ROLES["many"] and not term.word.lower().startswith("prefer")
        for term in statement.terms
    )
