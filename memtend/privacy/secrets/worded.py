"""Passwords that are plain words, which only the sentence around them gives away.

The odder a word is in its place, the less plainly the sentence has to point at it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from memtend.privacy.compounds import parts_of
from memtend.privacy.lexicon import credential_words, cues
from memtend.privacy.passage import HIDDEN, Passage, Span
from memtend.privacy.secrets.looks import Look, is_state, look_of
from memtend.privacy.secrets.mentions import Credential, Mention
from memtend.privacy.secrets.oddness import Oddness, describes, oddness
from memtend.privacy.secrets.pieces import SIGNS, Piece, ends_clause, ends_sentence

_QUOTED = re.compile(r"[\"'“„«‘「] ?([^\n\0\"”“»」]{3,120}?) ?[\"'”“»’」](?![A-Za-z])")
_QUOTED_AS = re.compile(
    r"(?<!\w)[\"'“„«] ?(\w[\w ]{2,60}?) ?[\"'”“»] (?:as|als|como|comme) (?:\w+ ){0,2}$"
)
_CLOSES_UNSPACED = re.compile(r" ?(?:$|[\W了]|で[すし]|だ|のはず|に(?:変|し|設))")
_CONTRACTED = frozenset({"it's", "it’s", "its", "c'est", "c’est", "c'était", "c’était"})
_ANOTHER_ONE = frozenset((which, "one") for which in ("new", "old", "current", "temporary"))
_SHORTEST_PHRASE, _LONGEST_LABELLED, _LONGEST_PHRASE = 3, 4, 8  # words


class PasswordSentence:
    """The words on either side of a word for a password."""

    def __init__(
        self, passage: Passage, mention: Mention, before: Sequence[Piece], after: Sequence[Piece]
    ) -> None:
        self._text, self._mention, self._around = passage.text, mention, (*before, *after)
        self._language = "zh" if passage.is_unspaced else passage.language or "en"
        self._name = self._text[mention.start : mention.end].lower()
        self._before = list(takewhile(lambda piece: not ends_sentence(piece), before[::-1]))[::-1]
        self._after = after
        words = {piece.text.lower() for piece in (*self._before, *after)}
        self._changes = not words.isdisjoint(credential_words("change"))

    def passwords(self) -> Iterator[Span]:
        yield from self.run_together()
        if self._mention.credential is Credential.PHRASE:
            yield from self._list_of_words()
        yield from self._put_first()
        yield from self._quoted_first()
        if self._after and self._text[self._mention.end : self._mention.end + 1] not in ".?\n":
            yield from self._beside()
            yield from self.linked()

    def run_together(self) -> Iterator[Span]:
        is_one = not self._name.endswith("s")
        for at, piece in enumerate(self._around if is_one else ()):
            if self._oddness(piece) is Oddness.RUN_TOGETHER and not self._is_a_place(piece):
                # Two words make much jargon too: "bruteforce".
                could_be_jargon = len(parts_of(piece.text.lower())) == 2
                if not could_be_jargon or self._is_pointed_at(at):
                    yield piece.start, piece.end

    def _is_pointed_at(self, at: int) -> bool:
        start = self._around[at].start
        is_set_apart = not self._text[max(start - 2, 0) : start].strip(" ").isalnum()
        if is_set_apart or start == self._mention.end + 1:
            return True
        beside = self._around[max(at - 2, 0) : at + 3]
        leading = credential_words("is", "link", "use", "as", "change", "handling")
        return any(piece.text.lower() in leading or ":" in piece.after for piece in beside)

    def _oddness(self, piece: Piece) -> Oddness:
        return oddness(piece.text, self._language)

    def _is_a_place(self, piece: Piece) -> bool:
        """ "the password for the greenhouse", as against "the password is greenhouse"."""
        before = self._text[max(piece.start - 12, 0) : piece.start].lower().split()
        return bool(before) and (
            before[-1] in cues("determiner")
            or before[-1]
            in ("for", "of", "on", "in", "at", "into", "from", "via", "user", "username")
        )

    def _list_of_words(self) -> Iterator[Span]:
        """No sentence goes on for four words without a small one."""
        for is_content, run in groupby(self._after, self._could_be_in_a_phrase):
            pieces = list(run)
            is_unbroken = not any(ends_sentence(piece) for piece in pieces[:-1])
            if is_content and len(pieces) > _SHORTEST_PHRASE and is_unbroken:
                yield pieces[0].start, pieces[-1].end

    def _could_be_in_a_phrase(self, piece: Piece) -> bool:
        word = piece.text.lower()
        leads = word in credential_words("is", "use") or word in cues("technical talk")
        return self._language != "zh" and bool(self._oddness(piece)) and not leads

    def _beside(self) -> Iterator[Span]:
        """With no verb, as in a note: "user ops, password marmalade"."""
        piece, before = self._after[0], self._before
        if self._language == "zh" and piece.start == self._mention.end and piece.text.isascii():
            if (
                piece.text.isalpha()
                and len(piece.text) > 5
                and (piece.after or not self._after[1:])
            ):
                yield piece.start, piece.end
            return
        if not piece.text.islower():  # a heading
            return
        if piece.start != self._mention.end + 1 or self._name.endswith("s"):
            return
        opens = not before or bool(before[-1].after)
        follows_a_login = any(p.text.lower() in cues("account holder") for p in before[-3:-1])
        odd, ends = self._oddness(piece), ends_clause(self._after, 0)
        # Russian needs no verb: "мой пароль ромашка".
        is_owned = bool(before) and before[-1].text.lower() in ("мой", "наш", "твой", "новый")
        listed = (bool(before) and opens) or follows_a_login or is_owned
        is_used = any(each.text.lower() in credential_words("use") for each in before[-2:])
        if (listed and ends and odd) or (
            (opens or ends or is_used) and self._is_value(self._after, odd=True)
        ):
            yield piece.start, piece.end

    def linked(self) -> Iterator[Span]:
        """After "is", a colon, or "changed to"."""
        after, first = self._after, self._after[0].text.lower() if self._after else ""
        # In "the password prompt is slow", it is not the password that is slow.
        goes_on = first in credential_words("of", "change", "is", "to") or first in _CONTRACTED
        is_small = first in cues("grammar", "time") or first in cues("foreign grammar")
        if first.isalpha() and first.isascii() and not (goes_on or is_small):
            return
        is_owned = bool(self._before) and self._before[-1].text.lower() in ("mi", "tu", "su", "my")
        is_unsure = self._name in credential_words("also no password") and not is_owned
        if is_unsure and first in credential_words("is"):
            return
        is_subject = is_same_clause = True
        for at, piece in enumerate(after[:-1]):
            word = piece.text.lower()
            if (ends_sentence(piece) and ":" not in piece.after) or HIDDEN in word:
                return
            is_label = ":" in piece.after or piece.after == "=" or word in SIGNS
            says_is = is_label or word in credential_words("is") or word in _CONTRACTED
            says_to = self._changes and is_same_clause and self._leads_to(word, after[at + 1])
            # "..., and the new one is" speaks of the password again.
            is_resumed = at > 1 and (after[at - 2].text, after[at - 1].text) in _ANOTHER_ONE
            if says_to or (says_is and (is_subject or is_resumed or word in _CONTRACTED)):
                yield from self._value(_without_fillers(after[at + 1 :]), is_label=is_label)
            is_same_clause = is_same_clause and word not in credential_words("new clause")
            if at == 0 and look_of(piece.text) >= Look.CHOSEN:
                return  # It has been told.
            is_subject = is_subject and is_same_clause and not says_is

    def _leads_to(self, word: str, following: Piece) -> bool:
        if word not in credential_words("to or at"):
            return word in credential_words("to")
        # In Russian, a place has an ending of its own.
        is_no_place = self._language == "ru" and not following.text.endswith(("е", "и", "у", "х"))
        return (
            is_no_place
            or following.text.count("-") > 1
            or bool(re.search(r"[a-z]-[A-Z][a-z]", following.text))
        )

    def _value(self, rest: Sequence[Piece], *, is_label: bool) -> Iterator[Span]:
        if not rest or not rest[0].text:
            return
        first, look = rest[0], look_of(rest[0].text)
        if look is Look.POINTER or first.text[0] == "-":
            return
        if quoted := _QUOTED.match(self._text, first.start - 1):
            if not is_state(quoted[1]) and not quoted[1].endswith("."):
                yield quoted.span(1)
        elif count := self._phrase(rest, is_label=is_label):
            yield first.start, rest[count - 1].end
        elif self._is_value(rest) or self._is_joined_words(first):
            yield first.start, first.end
            if len(rest) > 2 and rest[1].text == "or" and self._is_value(rest[2:]):
                yield rest[2].start, rest[2].end

    def _is_value(self, rest: Sequence[Piece], *, odd: bool = False) -> bool:
        found = self._oddness(rest[0])
        if found is Oddness.FITS or (odd and found is Oddness.PLAIN):
            return False
        if self._language == "zh":
            return bool(_CLOSES_UNSPACED.match(self._text, rest[0].end))
        if ends_clause(rest, 0):
            return len(rest[0].text) > 3
        following = rest[1].text.lower()
        if found is Oddness.PLAIN:  # auf ... geändert
            return following in credential_words("change") and self._language != "en"
        return following in cues("grammar", "time")

    def _is_joined_words(self, piece: Piece) -> bool:
        """north-wind-gale, sun.flower.88"""
        parts = re.split(r"[-_.+]", piece.text.lower())
        fitting = [part.isalpha() and not oddness(part, self._language) for part in parts]
        is_one_value = all(map(str.isalnum, parts)) and parts[0].isalpha()
        return len(parts) > 1 and is_one_value and "." not in piece.text[-4:-3] and not any(fitting)

    def _phrase(self, rest: Sequence[Piece], *, is_label: bool) -> int:
        """How many words the password has, if it has several."""
        reach = range(min(len(rest), _LONGEST_PHRASE))
        count = next((at + 1 for at in reach if ends_clause(rest, at)), 0)
        if (
            is_label
            and len(rest) <= _LONGEST_LABELLED
            and not any(each.after for each in rest[:-1])
        ):
            count = len(rest)
        words = [piece.text.lower() for piece in rest[: count or _LONGEST_PHRASE]]
        plain = list(takewhile(_is_content, words))
        # What follows the last word of a phrase may be the rest of the sentence.
        if len(plain) > _SHORTEST_PHRASE or (len(plain) == count == _SHORTEST_PHRASE):
            count, words = len(plain), plain
        else:
            may_have_grammar = is_label or self._mention.credential is Credential.PHRASE
            is_long_enough = count >= (2 if is_label else 4)
            if not (may_have_grammar and is_long_enough) or self._reads_as_a_sentence(words):
                return 0
        describing = credential_words("state", "other code", "about a credential")
        # An adjective may open a row of unrelated words: "correct horse battery staple".
        is_a_row = count > _SHORTEST_PHRASE and self._are_unrelated(rest[1:count])
        if not all(map(str.isalnum, words)) or not describing.isdisjoint(words[is_a_row:]):
            return 0
        is_verb = self._language in ("es", "pt") and words[0].endswith(("ar", "er", "ir"))
        is_numbered = is_label and words[-1].isdigit() and _is_content(words[0])
        opens_well = (
            is_numbered or self._oddness(rest[0]) or words[0] in credential_words("opens a phrase")
        )
        return count if (opens_well or is_a_row) and not is_verb and self._language != "zh" else 0

    def _are_unrelated(self, pieces: Sequence[Piece]) -> bool:
        found = [self._oddness(piece) for piece in pieces]
        return all(found) and Oddness.MISPLACED in found

    def _reads_as_a_sentence(self, words: Sequence[str]) -> bool:
        """ "Password: ask the admin"."""
        if self._mention.credential is Credential.PHRASE:
            return describes(words[0], self._language)
        return not (cues("grammar").isdisjoint(words) and cues("before a person").isdisjoint(words))

    def _quoted_first(self) -> Iterator[Span]:
        """ "they gave me 'purple monkey' as the password"."""
        end = self._mention.start
        quoted = _QUOTED_AS.search(self._text, max(end - 100, 0), end)
        if quoted and look_of(quoted[1]) is not Look.POINTER and not is_state(quoted[1]):
            yield quoted.span(1)

    def _put_first(self) -> Iterator[Span]:
        """ "marzipan was the password", "use marzipan as the password"."""
        before = self._before[-8:]
        for at, (piece, link) in enumerate(pairwise(before)):
            word, odd = link.text.lower(), self._oddness(piece)
            if not odd or piece.after or any(each.after for each in before[at + 1 :]):
                continue
            led_by = before[at - 1].text.lower() if at and not before[at - 1].after else ""
            if word in credential_words("as"):
                is_chosen = led_by in credential_words("use") or led_by in credential_words(
                    "change"
                )
                found = is_chosen and (word not in ("de", "en") or link is before[-1])
            else:
                says_is = word in credential_words("is") and not led_by
                is_named = before[-1] is not link and before[at + 2].text.lower() in _OWNERS
                asks = word == "a" and led_by == "is"
                found = odd >= Oddness.MISPLACED and (asks or (says_is and is_named))
            if found:
                yield piece.start, piece.end


_OWNERS = frozenset({"the", "my", "our", "your", "his", "her", "their"})


def _is_content(word: str) -> bool:
    is_small = word in cues("grammar") or word in cues("foreign grammar")
    return word.isalnum() and len(word) > 1 and not is_small and word not in cues("time")


def _without_fillers(rest: Sequence[Piece]) -> Sequence[Piece]:
    if [piece.text for piece in rest[:2]] == ["the", "word"]:
        return rest[2:]
    for at, piece in enumerate(rest):
        if piece.text and piece.text.lower() not in credential_words("filler"):
            return rest[at:]
    return ()
