"""Street addresses: find the street and its number, then take in the flat, town and postcode."""

import re
from collections.abc import Iterator
from functools import cache

from memtend.privacy.lexicon import cues, english
from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan

_NUMBER = re.compile(r"\d{1,6}[A-Za-z]?")
_ORDINAL = re.compile(r"\d{1,3}(?:st|nd|rd|th)")
_IN_STREET = frozenset({" ", "  ", ". ", ".", "-", "'", "’"})
_BEFORE_NUMBER = _IN_STREET - {"-", "."} | {", ", " #"}
_IN_ADDRESS = re.compile(
    r"[.,)]?(?:[ \t\r]*+\n[^\w\s\0*#-]{0,3}+ *+){0,2},? {0,3}[#(]?|[-/]| ?,\s?"
)
_LINKS = frozenset(
    [
        "de",
        "del",
        "della",
        "delle",
        "dei",
        "di",
        "da",
        "do",
        "dos",
        "das",
        "du",
        "des",
        "la",
        "le",
        "l",
        "d",
        "y",
        "e",
        "van",
        "der",
        "am",
    ]
)
_BY_FORM = [
    (frozenset(hints.split()), re.compile(pattern))
    for hints, pattern in (
        (
            "apo fpo dpo",
            r"(?i)\b(?:(?:psc|unit) \d{1,5},? box \d{1,5}|us(?:s|ns|nv|cgc) \w{1,30})"
            r"[,\s]{1,4}[afd]po a[aep] \d{5}",
        ),
        (
            "号 號",
            r"[\u4e00-\u9fff]{2,16}[路街道巷弄] ?\d{1,5} ?[号號]"
            r"(?:\d{1,5}(?:[室楼层栋幢]|单元|号楼)){0,4}",
        ),
        (
            "ул улица улице проспект пр пер переулок",
            r"\b(?:ул|улиц[аеу]|пр|проспект|пер|переулок)\.? ?[А-ЯЁ][\w -]{2,30}?,? "
            r"(?:д\.? ?|дом )?\d{1,4}\w?"
            r"(?:,? (?:кв|квартира|корп|к|стр)\.? ?\d{1,4}){0,2}",
        ),
        (
            "区 市 町",
            r"[\u4e00-\u9fff]{1,12}[区市町][\u4e00-\u9fff]{0,6}\d{1,3}(?:丁目|-)\d[\d番号-]{0,8}",
        ),
    )
]
_STREET_LINE = re.compile(r"\n[^\w\n]{0,5}+(\w[^\n\0:=]{4,50}\d)\.?\r?(?=\n)")
_WITH_A_TOWN = re.compile(r"[A-ZÄÖÜ][a-zß-ÿ]{3,30}+ \d{1,3}[a-z]?, \d{5} [A-ZÄÖÜ][a-zß-ÿ]{2,30}+")
_UK_POSTCODE = re.compile(r"[A-Z](?<!\w.)[A-Z]?\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b(?<![GT]B)")

Words = tuple[int, int]  # the first and the last


def addresses(passage: Passage) -> Iterator[PrivateSpan]:
    if len(passage.lower) < 2:
        return
    anchors, endings = _anchors()
    compounds = {word for word in passage.unusual if word.endswith(endings)}
    reached = -1
    for index in passage.find(compounds | (passage.vocabulary & anchors)):
        if index > reached and (street := _street(passage, index, compounds)):
            first, reached = _widen(passage, *street)
            yield PrivateSpan(passage.start(first), passage.end(reached), PrivateKind.ADDRESS)
    if "\n" in passage.text:
        for first, last in _postal_blocks(passage):
            yield PrivateSpan(passage.start(first), passage.end(last), PrivateKind.ADDRESS)
    for hints, pattern in _BY_FORM:
        if not hints.isdisjoint(passage.vocabulary):
            yield from (
                PrivateSpan(*m.span(), PrivateKind.ADDRESS) for m in pattern.finditer(passage.text)
            )
    if any(len(word) == 5 for word in passage.numbered):
        for address in _WITH_A_TOWN.finditer(passage.text):
            yield PrivateSpan(*address.span(), PrivateKind.ADDRESS)
    for postcode in _UK_POSTCODE.finditer(passage.text):
        yield PrivateSpan(*postcode.span(), PrivateKind.ADDRESS)


@cache
def _anchors() -> tuple[frozenset[str], tuple[str, ...]]:
    sections = ("street", "street or common word", "street abroad", "unit", "post box")
    words = cues("before an address").union({"corner"}, *map(cues, sections))
    return words, tuple(cues("street ending"))


def _street(passage: Passage, index: int, compounds: set[str]) -> Words | None:
    word = passage.lower[index]
    if word in cues("before an address"):
        return _announced(passage, index)
    if word in cues("post box"):
        posted = word != "box" or passage.word(index - 1) in ("po", "o")
        opens = index - (word == "box") - (passage.word(index - 1) == "o")
        return (max(opens, 0), index + 1) if posted and _is_number(passage, index + 1) else None
    if word == "corner":
        return _corner(passage, index)
    if word in cues("unit"):
        return _beside_unit(passage, index)
    capital = not passage.words[index].islower()
    plain = word in cues("street")
    abroad = word in compounds or word in cues("street abroad")
    left = _name_ends(passage, index, -1, any_case=plain and word != "drive")
    if left == index and abroad and word not in english() and _is_number(passage, index + 1):
        # Many languages write the middle words of a street's name in lower case.
        before = passage.word(index - 1)
        if before in cues("foreign grammar"):  # "au quai 5" is a place in a warehouse
            is_named = word in compounds and word not in cues("street abroad", "street ending")
            return (index, index + 1) if is_named and capital and len(word) > 7 else None
        if before.isalpha() and before not in english() and len(word) > 1:
            left = _name_ends(passage, index - 1, -1, any_case=False)
    if not (plain or capital or (abroad and (word not in english() or left < index))):
        return _abroad_in_lower_case(passage, index) if abroad else None
    if passage.word(left) in cues("not a street") and not passage.gaps[index + 1].startswith(","):
        return None
    if left < index and _is_number(passage, left - 1) and passage.gaps[left] in _BEFORE_NUMBER:
        is_a_step = passage.word(left - 2) in ("step", "phase", "stage", "figure", "chapter")
        return None if is_a_step else (left - 1, index)
    if plain and _is_number(passage, index - 1) and index > 1:  # 12 Mlýnská 4 St.
        return _ending_at(passage, index - 1)
    right = _name_ends(passage, index, 1, any_case=False) if abroad or word == "avenue" else index
    named = left < index or right > index or word in compounds
    if named and (abroad or (plain and capital)):
        if _is_number(passage, right + 1) and passage.gaps[right + 1] in _BEFORE_NUMBER:
            return left, right + 1
        if _is_number(passage, left - 1) and passage.gaps[left] in _BEFORE_NUMBER:
            return left - 1, right
    return None


def _abroad_in_lower_case(passage: Passage, index: int) -> Words | None:
    """12 rue des Lilas. These words are English too, so the number must come first."""
    right = _name_ends(passage, index, 1, any_case=passage.lower[index] == "rue")
    numbered = _is_number(passage, index - 1) and passage.gaps[index] in (" ", ", ")
    return (
        (index - 1, right) if numbered and right > index and passage.lower[index] != "via" else None
    )


def _name_ends(passage: Passage, index: int, step: int, *, any_case: bool) -> int:
    """Walk from a word over the street's name, and return where that ends."""
    end = index
    for at in range(index + step, index + 6 * step, step):
        word = passage.word(at)
        gap = passage.gaps[max(at, at - step)] if word else ""
        abbreviated = len(passage.word(min(at, at - step))) <= 4
        if gap not in _IN_STREET or ("." in gap and not abbreviated) or word in cues("unit"):
            break
        if word in _LINKS:
            continue
        named = passage.words[at][0].isupper() or (any_case and word.isalpha())
        grammar = len(word) > 1 and word in cues("grammar")
        if not (named or _ORDINAL.fullmatch(word)) or grammar or (word == "a" and any_case):
            break
        end = at
    return end


def _is_number(passage: Passage, index: int) -> bool:
    """A house number, and not part of a time, a price or a decimal."""
    if not _NUMBER.fullmatch(passage.word(index)):
        return False
    before, after = passage.gaps[index], passage.gaps[index + 1]
    joined = after in (".", ":") and passage.word(index + 1).isdigit()
    return not (
        joined or before in (".", ":") or before.endswith(("$", "£", "€")) or after[:1] == "%"
    )


def _unlabelled(passage: Passage, first: int, *, any_case: bool = False) -> Words | None:
    """A street with no word for "street": a number beside a name that is not plain English."""
    numbered = _is_number(passage, first)
    start = first + numbered + (numbered and _is_number(passage, first + 1))
    word = passage.word(start)
    if not word.isalpha() or word in cues("grammar"):
        return None
    any_case = any_case and passage.words[start].islower() and word not in english()
    if not (any_case or passage.words[start].istitle()):
        return None
    if numbered and passage.gaps[start] != " ":
        return None
    last = _name_ends(passage, start, 1, any_case=any_case)
    name = passage.lower[start : last + 1]
    if english().issuperset(name) or not cues("not a street").isdisjoint(name):
        return None
    if _is_number(passage, last + 1) and passage.gaps[last + 1] in _BEFORE_NUMBER:
        return first, last + 1
    return (first, last) if numbered else None


def _announced(passage: Passage, cue: int) -> Words | None:
    """After "lives at", "ship it to" or "address:"."""
    for at in range(cue + 1, min(cue + 5, len(passage.words))):
        led = (
            passage.lower[at - 1] in ("at", "on", "to", "is", "with", "address")
            or ":" in passage.gaps[at]
        )
        if led and (street := _unlabelled(passage, at)):
            return street
    return None


def _ending_at(passage: Passage, last: int) -> Words | None:
    """The street before a flat number or the like, which vouches for it in any letter case."""
    for first in range(max(last - 6, 0), last):
        street = _unlabelled(passage, first, any_case=True)
        if street and street[1] == last:
            return street
    return None


def _corner(passage: Passage, corner: int) -> Words | None:
    """The corner of Mill Road and Haute."""
    if passage.word(corner + 1) != "of":
        return None
    for at in range(corner + 3, min(corner + 9, len(passage.words) - 1)):
        if passage.lower[at] == "and" and not passage.words[at - 1].islower():
            last = _name_ends(passage, at + _is_number(passage, at + 1), 1, any_case=False)
            return (corner + 2, last) if last > at else None
    return None


def _postal_blocks(passage: Passage) -> Iterator[Words]:
    """A line that opens with a street and its number, and is followed by a postcode."""
    for line in _STREET_LINE.finditer(passage.text):
        street = _unlabelled(passage, passage.index(line.start(1)))
        if street and passage.end(street[1]) == line.end(1):
            first, last = _widen(passage, *street)
            if any(len(w) > 3 and w.isdigit() for w in passage.lower[street[1] + 1 : last + 1]):
                yield first, last


def _beside_unit(passage: Passage, unit: int) -> Words | None:
    """Before or after "Apt. 4"."""
    if not _is_number(passage, unit + 1):
        return None
    if _IN_ADDRESS.fullmatch(passage.gaps[unit]) and (street := _ending_at(passage, unit - 1)):
        return street[0], unit + 1
    if street := _unlabelled(passage, unit + 2):
        return unit, street[1]
    flat = passage.words[unit] in ("Apt", "apt", "Suite") and len(passage.word(unit + 1)) > 1
    return (unit, unit + 1) if flat else None


def _widen(passage: Passage, first: int, last: int) -> Words:
    if _is_number(passage, first - 1) and passage.gaps[first] in (" ", "-", "/", ", "):
        first -= 1
    if passage.word(first - 1) in cues("unit") and passage.gaps[first] in _BEFORE_NUMBER:
        first -= 1
    for at in range(last + 1, min(last + 15, len(passage.words))):
        word, lower, gap = passage.words[at], passage.lower[at], passage.gaps[at]
        unit, after_unit = lower in cues("unit"), passage.lower[at - 1] in cues("unit")
        full_stop = gap[:1] == "." and not (after_unit or unit)
        heading = passage.gaps[at + 1][:1] in (":", "@")
        if full_stop or heading or not _IN_ADDRESS.fullmatch(gap):
            break
        if any(map(str.isdigit, word)):
            if len(word) > 7 or not (len(word) > 2 or after_unit or gap in ("-", "/", " ")):
                break
            last = at
        elif not (unit or lower in _LINKS):
            if word.islower() or (lower in cues("grammar") and not word.isupper()) or word == "I":
                break
            if lower not in english() or after_unit:
                last = at
    return first, last
