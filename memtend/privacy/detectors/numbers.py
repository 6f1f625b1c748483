"""Cards, IBANs, government numbers and phones, told from other digits by checksum or context."""

import re
from collections.abc import Iterator
from importlib import import_module

from stdnum import iban, luhn

from memtend.privacy.lexicon import cues
from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan

_AFTER_AN_AREA_CODE = r"(?:(?<=\b0\d\d)|(?<=\b0\d{3})|(?<=\b0\d{4}))/(?=\d{5})"
_DIGITS = re.compile(
    rf"[+(\d](?<![A-Za-z0-9].)\+?\d*+(?:(?:[ .-]|{_AFTER_AN_AREA_CODE}|\) ?|\)-| ?\()\d++)*+"
    r"(?: ?(?:x|ext\.? ?)\d{1,5})?"
)
_GROUP = re.compile(r"\d+")
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7]|35|6\d)\d{14}(?:\d{3})?|3[47]\d{13}|3[0689]\d{12}"
    r"|(?:2131|1800)\d{11}"
)
_CARD_GROUPS = frozenset({(4, 4, 4, 4), (4, 4, 4, 4, 3), (4, 6, 5), (4, 6, 4), (4, 4, 4, 3)})
_EXPIRY = re.compile(r"[^\d\n\0]{1,24}+((?:0[1-9]|1[0-2]) ?/ ?(?:20)?[2-4]\d)(?![\d/])")
_SECURITY_CODE = re.compile(r"[^\d\n\0$€£.]{1,32}+(\d{3,4})(?![\d/]|[.,]\d)")
_ON_THE_CARD = re.compile(r"(?i)c[vs][vc]|cid|c[oó]d|back|digits|сзади|背面|コード")
_IBAN = re.compile(r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?", re.I | re.ASCII)
_MISTYPED = re.compile(r"[A-Z]{2}\d\d [A-Z\d]{4}(?: \d{4}){2,6}(?: \d{1,3})?")
_IBAN_START = re.compile(r"[a-z]{2}\d\d")

# Forms that are distinctive enough to need no label, and the python-stdnum module that checks each.
_NATIONAL = {
    "us.ssn": r"\d{3}-\d\d-\d{4}",
    "us.itin": r"9\d\d-\d\d-\d{4}",
    "ca.sin": r"\d{3}-\d{3}-\d{3}",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "ch.ssn": r"756\.\d{4}\.\d{4}\.\d\d",
    "se.personnummer": r"(?:\d\d)?\d{6}-\d{4}",
    "kr.rrn": r"\d{6}-\d{7}",
    "fr.nir": r"[12] \d\d \d\d \d\d \d{3} \d{3} \d\d",
    "in_.aadhaar": r"[2-9]\d{3} \d{4} \d{4}",
    "cn.ric": r"\d{6}(?:19|20)\d{9}[\dX]",
    "es.dni": r"\d{8}[A-Z]",
    "es.nie": r"[XYZ]\d{7}[A-Z]",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "mx.curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d",
    "in_.pan": r"[A-Z]{3}P[A-Z]\d{4}[A-Z]",
}
_ANY_NATIONAL = re.compile("|".join(f"({form})" for form in _NATIONAL.values()))
_CHECKERS = tuple(_NATIONAL)
# A UK National Insurance number has no checksum.
_INSURANCE = re.compile(r"[A-Z](?<!\w.)[A-Z] ?\d\d ?\d\d ?\d\d ?[A-D]\b", re.ASCII)

_PHONE_FORM = re.compile(
    r"""(?:(?:00)?1[ .-])?(?:\(\d{3}\)[ -]?\d{3}[ .-]?|\d{3}[.-]\d{3}[.-]|[2-9]\d\d\ \d{3}[ -])\d{4}
      | \(\d{2,5}\)[ -]?\d{3,5}[ -]?\d{3,4}
      | (?=(?:\D?\d){9,14}$)0\d{1,4}(?:[ ./-]\d{2,8}){1,5}
      | 8[ -]\(?[3489]\d\d\)?[ -]\d{3}[ -]\d\d[ -]\d\d
      | [2-9]\d\d-0\d{3} | [1-9]\d\ 9\d{4}-\d{4} | 07\d{9} | 1[3-9]\d[ -]\d{4}[ -]\d{4}""",
    re.VERBOSE,
)
_NOT_A_PHONE = re.compile(
    r"(?:19|20)\d\d[.-]\d\d?[.-]\d\d?(?!\d)|\d\d?[.-]\d\d?[.-](?:19|20)\d\d(?!\d)"
    r"|\d+\.\d+$|\d{1,3}(?:\.\d{1,3}){3}$|1[5-9]\d{8}(?:\d{3})?$|(?:19|20)\d\d-(?:19|20)\d\d$"
    r"|(?:[2-5]0\d|4[12]\d)(?: (?:[2-5]0\d|4[12]\d))+$"  # HTTP status codes
    r"|20[0-3]\d(?:0[1-9]|1[0-2])[0-3]\d$"
)
_QUANTITY = re.compile(r"\+?[1-9]\d{0,2}(?:[ .]\d{3})+|[1-9]\d*")
_ROUND = re.compile(r"\+?[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000|[1-9]\d{0,4}0{4,}")
_SIZES = re.compile(r"(?:\(?(?:[1-9]\d?[05]0|128|256|512|768|1024|2048|4096|8192)(?:\) |[ -]|$))+")
_EXTENSION = re.compile(r" ?[ex].*")
_CHINESE_MOBILE = re.compile(r"1[3-9]\d{9}")


def numbers(passage: Passage) -> Iterator[PrivateSpan]:
    text = passage.text
    if len(text) < 7:
        return
    for run in _DIGITS.finditer(text):
        start, end = run.span()
        if end - start < 7 or text[end : end + 1].encode("ascii", "ignore").isalpha():
            continue
        if cards := list(_cards(passage, start, end)):
            yield from cards
            yield from _card_details(text, cards[-1].end)
        elif _is_national(run[0]):
            yield PrivateSpan(start, end, PrivateKind.GOV_ID)
        elif end - start < 32 and _is_phone(passage, start, end):
            yield PrivateSpan(
                start + (run[0][0] == "(" and ")" not in run[0]), end, PrivateKind.PHONE
            )
        elif end - start > 12:
            yield from _within(text, start, end)
    mixed = {w for w in passage.unusual if len(w) > 3 and not w.isalpha() and not w.isdigit()}
    for index in passage.find(mixed):
        start = passage.start(index)
        if _is_national(passage.words[index]):
            yield PrivateSpan(start, passage.end(index), PrivateKind.GOV_ID)
        elif _IBAN_START.match(passage.lower[index]):
            yield from _iban(text, start)
    for match in _INSURANCE.finditer(text):
        yield PrivateSpan(*match.span(), PrivateKind.GOV_ID)


def _cards(passage: Passage, start: int, end: int) -> Iterator[PrivateSpan]:
    """Try each window of groups, since a year or an amount may stand right beside a card."""
    text = passage.text
    if end - start < 12 or text[start] == "+":
        return
    groups = list(_GROUP.finditer(text, start, end))
    sizes = tuple(len(group[0]) for group in groups)
    for first, size in enumerate(sizes):
        opens = groups[first].start()
        if 12 <= size <= 19 and not (first and text[opens - 1] == "."):
            counts = [1]
        elif size == 4:
            counts = [n for n in (5, 4, 3) if sizes[first : first + n] in _CARD_GROUPS]
        else:
            continue
        for count in counts:
            window = groups[first : first + count]
            digits, closes = "".join(group[0] for group in window), window[-1].end()
            timestamp = size == 13 and digits[0] == "1"
            called = _is_called_a_card(passage, opens, closes)
            if (called and not timestamp and len(digits) > 12 and digits[-4:] != "0000") or (
                (called or _ISSUED.fullmatch(digits))
                and not timestamp
                and luhn.is_valid("".join(str(int(digit)) for digit in digits))
            ):
                yield PrivateSpan(opens, closes, PrivateKind.CARD)
                break


def _is_called_a_card(passage: Passage, start: int, end: int) -> bool:
    if passage.near(start, end, cues("public number"), 1, 0):
        return False
    return passage.near(start, end, cues("card"), 6, 3) or bool(_EXPIRY.match(passage.text, end))


def _card_details(text: str, end: int) -> Iterator[PrivateSpan]:
    """The expiry date and the security code that follow a card's number."""
    if expiry := _EXPIRY.match(text, end):
        yield PrivateSpan(*expiry.span(1), PrivateKind.CARD)
        end = expiry.end()
    code = _SECURITY_CODE.match(text, end)
    if code and (expiry or _ON_THE_CARD.search(code[0])):
        yield PrivateSpan(*code.span(1), PrivateKind.SECRET)


def _iban(text: str, start: int) -> Iterator[PrivateSpan]:
    if match := _IBAN.match(text, start):
        candidate = match[0]
        while len(candidate) >= 15:  # The words after it may have been read as groups.
            if iban.is_valid(candidate, check_country=False) or _MISTYPED.fullmatch(candidate):
                yield PrivateSpan(start, start + len(candidate), PrivateKind.ACCOUNT)
                return
            candidate = candidate.rpartition(" ")[0]


def _is_national(value: str) -> bool:
    form = _ANY_NATIONAL.fullmatch(value)
    if not form or not form.lastindex:
        return False
    modules = _CHECKERS[:2] if form.lastindex == 1 else [_CHECKERS[form.lastindex - 1]]
    return any(import_module(f"stdnum.{module}").is_valid(value) for module in modules)


def _is_phone(passage: Passage, start: int, end: int) -> bool:
    value = _EXTENSION.sub("", passage.text[start:end])
    if not 7 <= sum(map(str.isdigit, value)) <= 15 or _NOT_A_PHONE.match(value):
        return False
    if _is_a_count(passage, value, end):
        return False
    if "+" in value[:2] and _is_dialable(value):
        return True
    before = passage.text[max(start - 2, 0) : start]
    if before[-1:] in ("-", "_", "#", "$", "/") and before[:1].isalnum():
        return False  # the end of a ticket number, a path or a UUID
    if passage.word(passage.index(start) - 1) in ("order", "invoice", "ticket", "tracking"):
        return False
    if _PHONE_FORM.fullmatch(value) and not _SIZES.fullmatch(value):
        return True
    if _CHINESE_MOBILE.fullmatch(value) and not before.isascii():
        return True
    if value.isdigit() and passage.word(passage.index(start) - 1) in cues("public number"):
        return False
    if before[-1:] in ("#", "="):
        return False
    # A few digits in one piece are mostly a count, so a word such as "text" must be close.
    reach = 3 if value.isdigit() and len(value) < 9 and value[0] != "0" else 6
    return passage.near(start, end, cues("phone")) or passage.near(
        start, end, cues("perhaps a phone"), reach
    )


def _is_a_count(passage: Passage, value: str, end: int) -> bool:
    """5000000 calls, +200 000 000."""
    if _ROUND.fullmatch(value) or passage.near(end - len(value), end, cues("quantity"), 2, 0):
        return True
    following = passage.index(end)
    counted = passage.word(following) if passage.gaps[following] in ("", " ") else ""
    plural = len(counted) > 3 and counted.endswith("s") and counted not in cues("grammar")
    return bool(_QUANTITY.fullmatch(value)) and (plural or counted in cues("measure"))


def _is_dialable(international: str) -> bool:
    import phonenumbers

    return bool(phonenumbers.is_possible_number_string(international, "US"))


_INNER = re.compile(
    r"(?<![\d.-])(?:(\d{3}-\d\d-\d{4})|(?:\(\d{3}\) ?|\d{3}-)\d{3}-\d{4}|\+\d(?:[ -]?\d){9,12})"
    r"(?![\d-])"
)


def _within(text: str, start: int, end: int) -> Iterator[PrivateSpan]:
    """The unmistakable forms, where they stand in a row with other numbers."""
    for match in _INNER.finditer(text, start, end):
        if not match[1]:
            yield PrivateSpan(*match.span(), PrivateKind.PHONE)
        elif _is_national(match[1]):
            yield PrivateSpan(*match.span(), PrivateKind.GOV_ID)
