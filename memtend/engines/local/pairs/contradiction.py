"""Decides, by rules alone, that two statements cannot both hold.

A conflict is one point of contrast in an otherwise shared frame. A second contrast usually means
a second subject: "staging waits 30 s" and "production waits 10 s" are both true.
"""

from memtend.engines.local.pairs.subjects import (
    CLOSE,
    ComparedStatement,
    is_subject,
    is_verb,
    other_conditions,
    other_openings,
    other_scopes,
    other_subjects,
    sides,
    slots,
)
from memtend.text import vetoes
from memtend.text.terms import CONTENT, ParsedStatement, Term, TermKind, same_speaker
from memtend.text.vocabulary import CLASSES, ROLES
from memtend.text.who_does_what import roles_differ

VALUE = "they give different values"

# Words beside the contrast that may differ, for each word that the two share.
_SLACK = 1.5
_MAX_SLACK = 5
_MOVES = frozenset({"live", "move", "reloc"})
# In chat, a contradiction that only the model sees below this cosine is mostly a change of topic.
_RELATED = 0.55
_TIMES = CLASSES["weekday"] | CLASSES["month"] | CLASSES["daytime"] | CLASSES["frequency"]


def contradiction(a: ParsedStatement, b: ParsedStatement, similarity: float) -> str | None:
    """Why two statements cannot both hold, in a fixed phrase that quotes neither."""
    if not _comparable(a, b):
        return None
    one, other = sides(a, b)
    slack = min(_MAX_SLACK, _SLACK * len(one.shared))
    if not one.shared or len(one.own) + len(other.own) > slack + 3:
        return None
    cause, contrast = _contrast(one, other)
    if cause is None:
        return None
    one, other = one.without(contrast), other.without(contrast)
    if a.foreign or b.foreign:
        # Without its grammar, words that differ on both sides may be anything.
        return None if one.own and other.own else cause
    if len(one.own) + len(other.own) > slack or other_subjects(one, other, similarity):
        return None
    return cause


def could_conflict(a: ParsedStatement, b: ParsedStatement, similarity: float) -> bool:
    """False for look-alikes, on which inference models see contradictions that are not there."""
    if not _comparable(a, b):
        return False
    one, other = sides(a, b)
    cause, contrast = _contrast(one, other)
    if cause:
        return not other_subjects(one.without(contrast), other.without(contrast), CLOSE)
    if other_openings(one, other) or other_scopes(one, other):
        return False
    # With nothing else to differ in, the circumstances are themselves the contrast.
    if other_conditions(one, other) and (a.speaker or all(map(_has_own_claim, (one, other)))):
        return False
    if (a.negated and b.negated) or (a.speaker and similarity < _RELATED):
        return False
    if bool(a.negated) != bool(b.negated):
        return True
    if similarity < CLOSE and slots(one) & slots(other) and len(one.own + other.own) <= 2:
        return False
    is_listing = bool(a.speaker) or bool(a.keys & b.keys & ROLES["many"])
    return not (is_listing and _allows_many(a) and _allows_many(b))


def _has_own_claim(side: ComparedStatement) -> bool:
    return any(not term.link and not is_verb(term) for term in side.own)


def _comparable(a: ParsedStatement, b: ParsedStatement) -> bool:
    """Two speakers, or two occasions, can differ as they please."""
    if not same_speaker(a, b) or a.redacted or b.redacted:
        return False
    if "formerly" in a.keys ^ b.keys:
        return False
    is_event = (a.past and b.past and "born" not in a.keys) and a.keys ^ b.keys != {"not"}
    return not (is_event and (a.speaker or a.dated or b.dated))


def _contrast(
    one: ComparedStatement, other: ComparedStatement
) -> tuple[str | None, frozenset[str]]:
    """The first point of contrast, and the words that make it."""
    a, b = one.statement, other.statement
    opposed = vetoes.opposites(a, b)
    if vetoes.negation_differs(a, b):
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
            if not is_verb(term) and not a.foreign
        )
        return None if opposed or narrowed else vetoes.NEGATION, frozenset()
    if bool(a.negated) != bool(b.negated) and not (a.negated | b.negated).isdisjoint(one.shared):
        return None, frozenset()
    if vetoes.numbers_differ(a, b):
        numbers = _rival_numbers(one, other)
        return vetoes.NUMBER if numbers else None, numbers
    if opposed:
        are_subjects = is_subject(one, opposed[0][0]) and is_subject(other, opposed[0][1])
        return None if are_subjects else vetoes.OPPOSITE, frozenset(opposed[0])
    if not one.own and not other.own:
        return vetoes.ROLE if roles_differ(a, b) else None, frozenset()
    values = frozenset() if a.negated and b.negated else _rival_values(one, other)
    return VALUE if values else None, values


def _rival_numbers(one: ComparedStatement, other: ComparedStatement) -> frozenset[str]:
    """Amounts of one kind, and not labels such as "room 4" and "room 7"."""
    ours, theirs = ([t for t in side.own if t.kind is TermKind.NUMBER] for side in (one, other))
    if not any(
        x.unit == y.unit or {x.unit, y.unit} <= {"s", "month"} for x in ours for y in theirs
    ):
        is_bare = not all(term.unit for term in ours + theirs)
        if not is_bare or min(len(one.own) - len(ours), len(other.own) - len(theirs)):
            return frozenset()
    if any(map(_is_label, (one, other), (ours[0], theirs[0]))):
        return frozenset()
    are_events = one.statement.past and other.statement.past and "born" not in one.shared
    if are_events and all(term.link in ("in", "on") for term in ours + theirs):
        return frozenset()
    return frozenset(term.key for term in ours + theirs)


def _is_label(side: ComparedStatement, number: Term) -> bool:
    before = side.before(number)
    is_last = number is list(side.statement.content.values())[-1]
    in_subject = len(before) <= 1 and all(t.kind in CONTENT and not is_verb(t) for t in before)
    return in_subject and not is_last and not number.unit and bool(before)


def _rival_values(one: ComparedStatement, other: ComparedStatement) -> frozenset[str]:
    """Values of one closed class, or two fillers of a slot that takes only one."""
    a, b = one.statement, other.statement
    if not one.own or not other.own:
        return frozenset()
    for name, values in vetoes.alternatives(a, b).items():
        if name.startswith("scope-") or all(
            is_subject(side, key) for side in (one, other) for key in values & side.statement.keys
        ):
            continue
        if name not in ("frequency", "diet", "profession") and _allows_many(a) and _allows_many(b):
            return frozenset()
        return values | _TIMES if values <= _TIMES else values
    if len(one.own) > 3 or len(other.own) > 3 or other_scopes(one, other):
        return frozenset()
    ours, theirs = _filler(one), _filler(other)
    if ours and theirs and _same_slot(one, ours[0], other, theirs[0]):
        return frozenset(term.key for term in ours + theirs) | _MOVES
    return frozenset()


def _filler(side: ComparedStatement) -> list[Term]:
    """The last unbroken run of words that only this side has."""
    run: list[Term] = []
    for term in reversed(side.statement.terms):
        if any(term is own for own in side.own) and not (run and is_verb(term)):
            run.insert(0, term)
        elif run:
            break
    return run


def _same_slot(one: ComparedStatement, ours: Term, other: ComparedStatement, theirs: Term) -> bool:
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
        return ours.kind is TermKind.NAME and theirs.kind is TermKind.NAME
    if is_verb(ours) or is_verb(theirs) or ours.link != theirs.link:
        return False
    follows = {side.before(term)[0].key for side, term in ((one, ours), (other, theirs))}
    if not frame.isdisjoint(ROLES["office"]) and follows <= {"is", "are", "by"}:
        return True
    if ours.kind is TermKind.NUMBER or theirs.kind is TermKind.NUMBER:
        return False
    if not frame.isdisjoint(ROLES["single"]) and (not a.speaker or ours.kind is TermKind.NAME):
        return not (_allows_many(a) and frame.isdisjoint({"name", "favorit", "onli"}))
    if _allows_many(a) or a.past or a.speaker:
        return False
    if "work" in frame:
        return ours.link in ("at", "as")
    if "like" in frame:
        return bool(one.head(ours)) or len(one.shared) > 2
    # "X is built with A" and "X is built with B" fill one slot; "we use A" leaves room for B.
    named = TermKind.NAME in (ours.kind, theirs.kind)
    is_means = "use" in follows or ours.link in ("with", "via", "as", "in", "to", "on")
    frame_size = len(one.shared - {"user"})
    return (named or is_means) and len(follows) == 1 and frame_size >= (1 if "use" in frame else 2)


def _is_definite(side: ComparedStatement) -> bool:
    """ "Kafka is our broker" leaves no room for another, as "Kafka is a broker" does."""
    keys = [term.key for term in side.statement.terms]
    return keys[keys.index("is") + 1 :][:1] in (["the"], ["we"], ["user"])


def _allows_many(statement: ParsedStatement) -> bool:
    return any(
        term.key in ROLES["many"] and not term.word.lower().startswith("prefer")
        for term in statement.terms
    )
