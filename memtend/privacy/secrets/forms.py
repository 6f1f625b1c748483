"""Secrets that show by their form alone: vendors' keys, private keys, hashes, random text."""

import re
from collections.abc import Iterator

from memtend.privacy.lexicon import credential_words, english
from memtend.privacy.passage import Passage, Span
from memtend.privacy.secrets.looks import Look, is_random, look_of
from memtend.privacy.secrets.pieces import trimmed

_PREFIXES = sorted(credential_words("vendor prefix"))
_VENDOR_KEY = re.compile(
    rf"""(?:{"|".join(_PREFIXES)})[-_](?=[\w-]{{0,60}}[\dA-Z])[\w-]{{14,}}+
      | (?:AKIA|ASIA)[A-Z\d]{{12,}}+ | AIza[\w-]{{20,}}+ | dapi[a-f\d]{{32}} | ATATT[\w=-]{{20,}}+
      | (?:SG|ya29|hvs|dp\.st)\.[\w-]{{3,}}+(?:\.[\w-]++)?(?<=[\w.-]{{19}})
      | AGE-SECRET-KEY-\w++ | eyJ[\w-]{{8,}}+(?:\.[\w-]++){{0,4}}""",
    re.VERBOSE | re.ASCII,
)
FIRST_WORDS = {p.lower().partition("_")[0] for p in _PREFIXES} | {"sg", "ya29", "hvs", "dp", "age"}
_STARTS = ("akia", "asia", "aiza", "dapi", "eyj", "atatt")

# A key that was cut short has no end line.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
    r"(?:(?:\s|\\[nr])++(?:[\w+/=]{16,}+|[\w-]{4,12}: [\w,. -]++|[\w+/=]++(?=[\r\n\\]| ?-|$)))*+"
    r"(?:(?:\s|\\[nr])*+-----END [A-Z ]{0,40}-----)?",
    re.ASCII,
)
_PASSWORD_HASH = re.compile(r"\$(?:2[aby]|apr1|[156y]|argon2i?d?)\$[\w$./+=,]{20,}+", re.ASCII)
_PUBLIC = re.compile(
    r"(?i:sha\d{1,3})[-:]|(?:call|toolu|msg|req|resp|chatcmpl|pi|ch|cus|sub|evt|price|prod)[_-]"
    r"|base64,|(?:ssh-\w+|nistp\d+) AAAA|h1:"
)
_AN_ID = re.compile(
    r"(?i)(?:(?<![a-z])(?<!session.)c?id|etag|checksum|digest|fingerprint|cursor|revision|/d)"
    r"\W{1,4}(?:is )?$"
)
# What unknown vendors hand out, where code holds it in quotes.
_PREFIXED = re.compile(r"(?<=[\"'])[a-z]{2,8}[_-](?:(?:live|test)_)?([A-Za-z\d]{16,}+)(?=[\"'])")
_FILE_TYPE = re.compile(r"\.(?:m?js|css|map|png|jpe?g|svg|webp|pdf|parquet|csv|log)\b")
_KEY_RUN = re.compile(r"(?<![\w+/-])[\w+/-]{24,}+={0,2}", re.ASCII)
# Capitals, small letters, digits and a symbol, which hardly anything but a password has.
_MIXED = re.compile(
    r"""(?<![^\s"'`(:=/])(?=\S{0,31}[A-Z])(?=\S{0,31}[a-z]{2})(?=\S{0,31}\d)
        [A-Za-z\d][A-Za-z\d_-]{0,24}+[!#$%&*@^][A-Za-z\d!#$%&*@^?_-]{0,24}+(?![^\s"'`.,;)])""",
    re.VERBOSE,
)
_SYMBOL_BESIDE_DIGIT = re.compile(r"[!#$%&*@^](?:(?<=\w.)[\w!]|(?<=\d.))")
_AFTER_AN_EMAIL = re.compile(r"@[\w.-]{4,64}+(?: / |:| \| )([^\s\0/\"']{6,64}+)(?!/)")
_DIGITS_AS_LETTERS = str.maketrans("013457", "oieast")
_CLOSING_SYMBOLS = re.compile(r"[!#$%&*@]*+")


def formed(passage: Passage) -> Iterator[Span]:
    text = passage.text
    if "PRIVATE KEY" in text:
        yield from (key.span() for key in _PRIVATE_KEY.finditer(text))
    long = [word for word in passage.unusual if len(word) >= 10]
    starts = passage.vocabulary & FIRST_WORDS
    if not (long or starts or passage.numbered):
        return
    starts.update([word for word in long if word.startswith(_STARTS)])
    reached = 0
    for start in map(passage.start, passage.find(starts)):
        if start >= reached and (key := _VENDOR_KEY.match(text, start)):
            reached = key.end()
            yield start, reached
    if not all(map(str.isalpha, long)):
        yield from (found.span() for found in _PASSWORD_HASH.finditer(text))
        for run in _KEY_RUN.finditer(text):
            public = _PUBLIC.search(text, max(run.start() - 12, 0), run.start() + 9)
            named = _AN_ID.search(text, max(run.start() - 16, 0), run.start())
            is_a_file = _FILE_TYPE.match(text, run.end())
            if not (public or named or is_a_file) and is_random(run[0], shortest=20):
                yield run.span()
        yield from (key.span() for key in _PREFIXED.finditer(text) if _is_a_key(key))
    for index in passage.find(set(filter(_is_disguised, passage.numbered))):
        symbols = _CLOSING_SYMBOLS.match(text, passage.end(index))
        if symbols and not passage.gaps[index].endswith(tuple("_-/.")):
            yield passage.start(index), symbols.end()
    if "@" in text:
        for pair in _AFTER_AN_EMAIL.finditer(text):
            if look_of(value := trimmed(pair[1])) is Look.CHOSEN:
                yield pair.start(1), pair.start(1) + len(value)
    if passage.numbered and _SYMBOL_BESIDE_DIGIT.search(text):
        for found in _MIXED.finditer(text):
            if _is_a_password(text, found):
                yield found.start(), found.start() + len(trimmed(found[0]))


def _is_disguised(word: str) -> bool:
    """A word with digits for letters: sunfl0wer."""
    stem = word.rstrip("0123456789")
    if len(stem) < 7 or stem.isalpha() or not stem.strip("0123456789abcdef"):
        return False
    return stem.translate(_DIGITS_AS_LETTERS) in english()


def _is_a_key(found: re.Match[str]) -> bool:
    return not _PUBLIC.match(found[0]) and is_random(found[1], shortest=16)


def _is_a_password(text: str, found: re.Match[str]) -> bool:
    """As against an email, `Checkout@v4`, `Sheet1!A1`, `Issue#42` and "Windows11!"."""
    value = found[0]
    if len(value) < 8 or re.match(r"\.\w", text[found.end() : found.end() + 2]):
        return False
    if re.fullmatch(
        r"[\w-]+(?:@v?\d|#\d{1,3}|!\$?[A-Z]{1,2}\$?\d+|\$\d|\D\d{1,2}!)|.*%[\dA-F]{2}.*", value
    ):
        return False
    return look_of(value) >= Look.CHOSEN
