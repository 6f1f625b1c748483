"""Secrets that are told in a sentence, in any word order.

The more a value looks like a secret, the less the words around it have to say.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from memtend.privacy.lexicon import credential_words, cues, english
from memtend.privacy.passage import HIDDEN, Passage, Span
from memtend.privacy.secrets.looks import Look, is_state, look_of
from memtend.privacy.secrets.mentions import Credential, Mention
from memtend.privacy.secrets.oddness import Oddness, describes, oddness
from memtend.privacy.secrets.pieces import (
    REACH,
    SIGNS,
    Piece,
    ends_clause,
    ends_sentence,
    pieces_after,
    pieces_before,
    trimmed,
)
from memtend.privacy.secrets.unnamed import could_be_a_code
from memtend.privacy.secrets.worded import PasswordSentence

_LINK_REACH = 12  # pieces between a mention and the word that links it to its value
_SYNTAX = re.compile(
    r"""^-*[\w.-]+=[^=]|["'`,\\]|[<(\[{][\w!~^]*[>)\]}]|\w\(\w+=|<(?:/|br)|^<\w|^[};]|;\w+=|&[lg]t;|[a-z]\*$|"""
    r"""\]\(|\w\|\w+\||://|&&|\|\||[<>=!]=.|->"""
)
_DIGITS = re.compile(r"(?:\d{3,10}(?:[ -]\d{2,6}){0,7}|\d\d?(?:[ -]\d\d?){2,7})(?![%\d]|[.,:/-]\d)")
_LISTED_CODE = re.compile(r"[A-Za-z\d]{4,8}(?:-[A-Za-z\d]{4,8}){1,7}|[A-Za-z\d]{6,12}")
# Keys that are shown in groups, to be typed.
_GROUPS = re.compile(
    r"(?<![A-Za-z\d-])(?=[A-Z\d -]{0,14}(?:\d[A-Z]|[A-Z]\d))[A-Z\d]{4,5}(?:[ -][A-Z\d]{4,5}){2,12}+"
)
_FOUR_GROUPS = re.compile(r"\b[a-z]{4}(?: [a-z]{4}){3}\b")
_HALVES = re.compile(r"(?<![\d ]\d )\d{3}[ -]\d{3}(?! ?\d)")
_A_RELEASE = re.compile(r"[A-Z][a-z]+\d")  # Bootstrap5
_MORE_THAN_WORDS = re.compile(
    r"[@#$%^&*+~=|€£§]|\d(?:(?<=[^\d\s].)|[^\d\s.,]|\.[^\d\s])|[!?<>;](?<=\w.)\w|[A-Z][a-z]++!"
)
_LOGIN_AND_PASSWORD = re.compile(
    r"[^\n.:]{0,40}?(?::| is| are) [\w.@\0-]{2,64}+ / ([^\s\0]{5,128}+)(?! /| \w+ /)"
)
_NEXT_WORD = re.compile(r"[ _.-]?([A-Za-z]++)")
_CODE = re.compile(r"(?!19\d\d$|20[0-3]\d$)(?:\d{4,8}[#*]?|[A-Z]?\d{1,4}[A-Z]\d{0,4}(?<=\w{5}))")


def told(passage: Passage, mention: Mention) -> Iterator[Span]:
    text, credential = passage.text, mention.credential
    name = text[mention.start : mention.end].lower()
    if name in credential_words("name and password"):
        yield from _after_a_login(text, mention.end)
    # People say "the wifi is" for its password.
    may_be_words = name in ("secret", "wifi", "wlan")
    is_never_words = credential in (Credential.KEY, Credential.ACCESS) and not may_be_words
    if is_never_words and not _MORE_THAN_WORDS.search(
        text, max(mention.start - REACH, 0), mention.end + 2 * REACH
    ):
        return
    before, after = pieces_before(text, mention.start), pieces_after(text, mention.end)
    for side in (before, after):
        for at, piece in enumerate(side):
            if _stands_out(piece.text, credential) and not (
                _is_an_id(side, at) or _is_a_place(side, at, credential)
            ):
                yield piece.start, piece.end
    if _is_about_something_else(text, mention):
        if credential is Credential.PASSWORD and after and after[0].text in ("field", "prompt"):
            yield from PasswordSentence(passage, mention, before, after).run_together()
        return
    if credential is Credential.PASSWORD:
        yield from _app_passwords(text, mention.end)
    if credential in (Credential.KEY, Credential.CODE):
        yield from (keys.span() for keys in _GROUPS.finditer(text, mention.end, mention.end + 160))
    closed = text[mention.end : mention.end + 2] in (". ", ".\n", "? ")
    for at, is_direct in _after_links(after, closed=closed or credential is Credential.ACCESS):
        yield from _value(text, after[at:], credential, is_direct=is_direct)
    if credential in (Credential.PASSWORD, Credential.PHRASE):
        yield from PasswordSentence(passage, mention, before, after).passwords()
    elif may_be_words:
        linked = PasswordSentence(passage, mention, before, after).linked()
        # "The secret is patience" tells none.
        yield from (span for span in linked if _is_made_of_words(text[slice(*span)]))
    if credential is Credential.CODE:
        yield from _listed_codes(after)
        yield from _digits_near(passage, after)
    yield from _put_first(before, credential)


def _after_a_login(text: str, start: int) -> Iterator[Span]:
    """ "creds for the wiki: ops / marmalade"."""
    pair = _LOGIN_AND_PASSWORD.match(text, start)
    if pair and look_of(value := trimmed(pair[1])) >= Look.WORD and not is_state(value):
        yield pair.start(1), pair.start(1) + len(value)


def _app_passwords(text: str, start: int) -> Iterator[Span]:
    groups = _FOUR_GROUPS.search(text, start, start + 80)
    if groups and sum(group in english() for group in groups[0].split()) < 2:
        yield groups.span()


def _is_made_of_words(value: str) -> bool:
    return value.count("-") > 1 or oddness(value, "en") is Oddness.RUN_TOGETHER


def _is_about_something_else(text: str, mention: Mention) -> bool:
    """ "password reset", `token_ttl`."""
    following = _NEXT_WORD.match(text, mention.end)
    return bool(following and following[1].lower() in credential_words("about a credential"))


def _stands_out(value: str, credential: Credential) -> bool:
    """Whether it is enough for this value to be near."""
    if (
        len(value) < 7
        or value[0] == "-"
        or (look := look_of(value)) < Look.CHOSEN
        or _SYNTAX.search(value)
    ):
        return False
    if look is Look.RANDOM:
        return True
    if credential in (Credential.PASSWORD, Credential.PHRASE):
        return True
    if _A_RELEASE.fullmatch(value):
        return False
    classes = sum(any(map(test, value)) for test in (str.isupper, str.islower, str.isdigit))
    is_jumbled = len(value) >= 12 and len(re.findall(r"\d[a-z]", value)) > 2
    return classes + bool(re.search(r"[!@#$%&*]", value)) >= 3 or len(value) >= 16 or is_jumbled


def _is_an_id(pieces: Sequence[Piece], at: int) -> bool:
    """ "commit 9fceb02", "the request id is ..."."""
    before = [piece.text.lower() for piece in pieces[max(at - 2, 0) : at]]
    if before and before[-1] in credential_words("is", "link"):
        before.pop()
    if not before or re.search(r"[!#$%&*]", pieces[at].text):
        return False
    return before[-1].rpartition("_")[2] in credential_words("names an id")


def _is_a_place(pieces: Sequence[Piece], at: int, credential: Credential) -> bool:
    """ "the key for Project42", "login fails in Safari17", "the role S3ReadOnly"."""
    value = pieces[at].text
    if not at or pieces[at - 1].after or re.search(r"[!@#$%&*]", value):
        return False
    if credential in (Credential.PASSWORD, Credential.PHRASE) and not _A_RELEASE.fullmatch(value):
        return False
    is_led = pieces[at - 1].text.lower() in credential_words("before a place", "thing")
    return is_led and look_of(value) is not Look.RANDOM


def _after_links(after: Sequence[Piece], *, closed: bool) -> Iterator[tuple[int, bool]]:
    """Where a value could stand, and whether the sentence says that the credential is there."""
    is_direct = not closed
    if after and is_direct and look_of(after[0].text) >= Look.NUMBER:
        yield 0, not _SYNTAX.search(after[0].text)
    elif after[1:] and after[0].after == "," and not after[0].text and ends_clause(after, 1):
        yield 1, is_direct and after[1].text[-1:].isdigit()  # the usual password, otter2.
    # Pieces of an unspaced script are single characters, so more of them make a clause.
    reach = _LINK_REACH * (1 if not after or after[0].text.isascii() else 3)
    for at, piece in enumerate(after[: min(reach, len(after) - 1)]):
        word, following = piece.text.lower(), after[at + 1].text.lower()
        is_link = word in credential_words("is", "link") or word in SIGNS or ":" in piece.after
        is_link = is_link or piece.after == "=" or word in ("it's", "it’s", "its", "c'est")
        if not is_link and word not in credential_words("use"):
            ends = ends_sentence(piece)
            says_which = (
                at > 0
                or not word
                or word in credential_words("of", "change")
                or word in cues("auxiliary")
                or not word.isascii()
            )
            is_direct = is_direct and says_which and not ends and HIDDEN not in word
        elif following and following not in credential_words("is", "link"):
            if not _is_an_id(after, at + 1):
                # "to" and "a" also go on to say which: the password to marmalade's server.
                yield at + 1, is_direct and is_link and (at < 7 or word == "is")
            is_direct = is_direct and word in ("to", "a") and not following.startswith(HIDDEN)


def _value(
    text: str, rest: Sequence[Piece], credential: Credential, *, is_direct: bool
) -> Iterator[Span]:
    """The value that opens `rest`, after a word such as "is"."""
    piece, look = rest[0], look_of(rest[0].text)
    if credential is Credential.KEY:
        if is_direct and _could_be_a_key(piece.text):
            yield piece.start, piece.end
    elif not _could_be_the_value(piece, credential):
        return
    elif digits := _DIGITS.match(text, piece.start):
        shortest = (3 if credential is Credential.CODE else 4) if is_direct else 6
        if digits.end() >= piece.end - 1 and _is_no_count(digits, rest, shortest):
            yield digits.span()
        elif look >= Look.NAME:
            yield piece.start, piece.end
    elif (look >= Look.CHOSEN and (is_direct or not _SYNTAX.search(piece.text))) or (
        look is Look.NAME and _is_chosen_name(rest, credential, is_direct=is_direct)
    ):
        yield piece.start, piece.end


def _could_be_a_key(value: str) -> bool:
    look = look_of(value)
    jumbled = len(re.findall(r"\d[a-zA-Z]|\d\d-[a-z]{1,3}\d", value)) > 1 and look is Look.NAME
    return len(value) >= 8 and (look >= Look.CHOSEN or jumbled)


def _could_be_the_value(piece: Piece, credential: Credential) -> bool:
    look = look_of(piece.text)
    if credential is Credential.ACCESS and (look < Look.CHOSEN or _A_RELEASE.fullmatch(piece.text)):
        return False
    return look is not Look.POINTER and not piece.text.startswith("-") and not is_state(piece.text)


def _is_no_count(digits: re.Match[str], rest: Sequence[Piece], shortest: int) -> bool:
    following = next((piece.text for piece in rest if piece.start > digits.end()), "")
    counts = not rest[0].after and following.endswith("s") and following not in cues("grammar")
    size = sum(map(str.isdigit, digits[0]))
    return size >= shortest and not counts


def _is_chosen_name(rest: Sequence[Piece], credential: Credential, *, is_direct: bool) -> bool:
    value = rest[0].text
    has_digits = any(map(str.isdigit, value))
    if credential is Credential.CODE:
        return has_digits and is_direct
    if describes(value.lower(), "en") and value.count("-") < 2 and not has_digits:
        return False  # auto-generated
    words = re.findall(r"[a-z]{3,}", value.lower())
    return is_direct and (has_digits or len(words) > 2 or ends_clause(rest, 0))


def _digits_near(passage: Passage, after: Sequence[Piece]) -> Iterator[Span]:
    """ "PINs: van 4821, shop 7730", or one that is spelt out."""
    for piece in after:
        code = _HALVES.match(passage.text, piece.start)
        end = code.end() if code else piece.end
        if (code or _CODE.fullmatch(piece.text)) and could_be_a_code(passage, piece.start, end):
            yield piece.start, end
    for is_digit, run in groupby(after, lambda each: each.text in credential_words("digit")):
        if is_digit and len(spelt := list(run)) > 3:
            yield spelt[0].start, spelt[-1].end


def _listed_codes(after: Sequence[Piece]) -> Iterator[Span]:
    """Recovery codes come several at a time, all of one shape."""
    codes = [
        piece
        for piece in after
        if _LISTED_CODE.fullmatch(piece.text) and not piece.text.replace("-", "").isalpha()
    ]
    for code in codes:
        if sum(len(other.text) == len(code.text) for other in codes) > 1:
            yield code.start, code.end


def _put_first(before: Sequence[Piece], credential: Credential) -> Iterator[Span]:
    """ "4821 is the PIN", "use otter-lamp-7 as the password"."""
    if credential is Credential.ACCESS:
        return
    for at in range(len(before) - 2, max(len(before) - 7, -1), -1):
        link, piece = before[at + 1].text.lower(), before[at]
        if before[at + 1].after:
            return
        asks = link == "a" and at > 0 and before[at - 1].text.lower() == "is"
        if asks or link in credential_words("is") or link in ("as", "als", "como", "comme", "が"):
            look, has_digits = look_of(piece.text), any(map(str.isdigit, piece.text))
            parts = piece.text.split("-")
            several = len(parts) > 2 or (len(parts) == 2 and all(map(str.istitle, parts)))
            named = look is Look.NAME and (has_digits or several)
            number = look is Look.NUMBER and len(piece.text) > 3
            found = named or number
            if credential is Credential.KEY:
                found = named and _could_be_a_key(piece.text)
            if found and not _is_an_id(before, at):
                yield piece.start, piece.end
            return
