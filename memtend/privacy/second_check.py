"""Whether a finished memory seems to hold a credential.

It shares no pattern and no word for a credential with the redactor, so that a gap in one is not
a gap in both. A memory is one statement, so it can be blunt: a word and a value anywhere in it
are enough.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from memtend.privacy.lexicon import cues, english, lexicon
from memtend.schemas.conversation import PLACEHOLDER

_PASSWORD = (
    r"pass(?:word|wd|phrase|code|wort)|kennwort|contrase[nñ]a|mot de passe|senha|wachtwoord|hasło"
    r"|парол|密码|密碼|口令|パスワード|비밀번호|(?<![a-z])(?:pwd?|mdp)(?![a-z])"
)
_NAMES_A_PASSWORD = re.compile(
    rf"{_PASSWORD}|credential|\bcreds\b|\b(?:log|sign)(?:s|ged|ed)?[ -]?(?:in|on)\b.*\bwith\b"
    r"|zugangsdaten|identifiants|credencia"
)
_NAMES_A_KEY = re.compile(
    r"secret|token|(?<![a-z])key(?![a-z])|apikey|schlüssel|\bclave|\bclé|\bchave|jeton|ключ|токен"
    r"|密钥|令牌|トークン|キー"
)
_NAMES_A_CODE = re.compile(
    r"\bPIN\b|(?i:\b(?:otp|cvv|cvc|puk|пин)\b|passcode|geheimzahl|暗証番号|验证码"
    rf"|(?:{_PASSWORD}) ?(?:is |ist |es |est |é |[:是は] ?)(?=\d)"
    r"|\b(?:door|gate|alarm|access|unlock|recovery|backup|verification|safe|lock|keypad) codes?\b)"
)
_TOLD_IN_WORDS = re.compile(
    rf"(?:{_PASSWORD})(?:(?:,? (?!and |but |so |if |is )[\w.-]+){{0,8}}?,? "
    r"(?:is|was|remains|stays|it's|(?:changed|set|reset) to) |: |=)(?:now |still |just )?"
    r"(?P<words>[a-z]{5,}|[a-z]{3,}(?:[ -][a-z]{3,}){2,6})(?=[.,;!]| ?$| and | for | until )"
)
_TOLD_IN_QUOTES = re.compile(
    rf"(?:{_PASSWORD})(?:[^.\n]{{0,40}} (?:is|was|to|ist|lautet|es|est|é) |\W{{0,2}}[:=：は是] ?)"
    r"[\"'“„«「](?![$<{%*…])[^\"'“”»」]{4,80}[\"'“”»」]"
)
_IN_A_URL = re.compile(r"://[^\s:/@]{0,64}+:(?![$<{%*…]|pass(?:word)?@|\d+/)[^\s@]{3,128}+@")
_RUN = re.compile(r"[A-Za-z\dÀ-ӿ][!#-&*+\--9<-Z^_a-z~À-ӿ]*")
_NUMBER = re.compile(
    r"(?<![A-Za-z\d_.,/#-])(?!(?:19|20)\d\d(?!\d))\d{4,8}(?<!000)(?<!3600)"
    r"(?![A-Za-z\d_/%秒-]|[.,:]\d| \w+s\b| сек)"
)
# Names of things, addresses and measures.
_HARMLESS = re.compile(
    r""".*(?://|[<>]|![rs]$|[a-z]/[a-z]+/).* | .*[a-z\d]\.[a-z][a-z\d]{1,7}(?:[:/].*)?
      | [A-Z]+(?:_[A-Z\d]+)+ | .*\d\.[\dx].* | [\d:TZ+/.-]+ | \d+-?[A-Za-z-]+ | [A-Z]+-?\d+(?:-\w+)*
      | [a-z]+(?:[-_/:][a-z\d]{1,12})+ | [\w-]+@v?\d+""",
    re.VERBOSE,
)
_STANDARD = re.compile(
    r"(?:argon|pbkdf|sha|aes|rsa|base|oauth|chacha|ed|secp|fido|latin|wpa|tls|utf|iso|rfc|[rhe]s|win"
    r"|windows|office|server|iphone|auth|\dpass)(?:word)?-?\d*[a-z]{0,2}\d*",
    re.IGNORECASE,
)
_PUBLIC = re.compile(
    r"(?i)\b(?:commit|sha\d*|hash|digest|fingerprint|id|uuid|kid)\W{1,3}(?:is |like )?$"
)
_PREDICATE = re.compile(r"(?:ed|en|ing|ble|ive|ly|less|al|ory|ary|ent|ant|ous|ic|ion|ong|case)$")
_OF_THE_TRADE = frozenset(
    {"secret", "string", "password", "plaintext", "cleartext", "vault", "keychain", "readonly"}
)
_SHORTEST_PASSWORD, _SHORTEST_KEY, _LONGEST_KEY = 6, 16, 200
_RANDOM_BITS = 3.2  # for each character; sixteen hexadecimal digits have about this many


def seems_to_hold_a_credential(text: str) -> bool:
    text = PLACEHOLDER.sub("…", unicodedata.normalize("NFKC", text))
    lower = text.lower()
    if _IN_A_URL.search(lower) or (_NUMBER.search(text) and _NAMES_A_CODE.search(text)):
        return True
    names_a_password = bool(_NAMES_A_PASSWORD.search(lower))
    if names_a_password and _tells_a_password(lower):
        return True
    names_a_key = names_a_password or bool(_NAMES_A_KEY.search(lower))
    return any(
        _is_mixed(value)
        or (names_a_key and _looks_generated(value))
        or (names_a_password and _looks_chosen(value))
        for value in _values(text)
    )


def _values(text: str) -> Iterator[str]:
    for run in _RUN.finditer(text):
        value = run[0].rstrip(".?=").rpartition("=")[2]
        if _SHORTEST_PASSWORD <= len(value) <= _LONGEST_KEY and not value.isalpha():
            is_public = _PUBLIC.search(text, max(run.start() - 24, 0), run.start())
            is_a_call = text.startswith("(", run.end())
            if not (is_public or is_a_call or _HARMLESS.fullmatch(value)):
                yield value


def _tells_a_password(text: str) -> bool:
    told = (re.split("[ -]", found["words"]) for found in _TOLD_IN_WORDS.finditer(text))
    return bool(_TOLD_IN_QUOTES.search(text)) or any(map(_is_no_description, told))


def _is_no_description(words: list[str]) -> bool:
    """Things, which have plurals, or no words at all. A quality such as "wrong" is neither."""
    if any(word in lexicon().tools or word in _OF_THE_TRADE for word in words):
        return False
    if _PREDICATE.search(words[0]) or not cues("grammar").isdisjoint(words):
        return False
    last = words[-1]
    is_a_verb = not english().isdisjoint((f"{last.removesuffix('e')}ing", f"{last}ly"))
    return last not in english() or (f"{last}s" in english() and (len(words) > 1 or not is_a_verb))


def _looks_chosen(value: str) -> bool:
    letters = "".join(filter(str.isalpha, value.lower()))
    if len(letters) < 3 or _STANDARD.fullmatch(value):
        return False
    if letters in lexicon().tools and re.fullmatch(r"[A-Za-z]+\d\d?", value):
        return False
    return any(map(str.isdigit, value)) or bool(re.search(r"[!#$%*@^]\w", value))


def _is_mixed(value: str) -> bool:
    """Hardly anything else has all of these, so it needs no word for a credential."""
    kinds = (r"[A-Z]", r"[a-z]{2}", r"\d\D*\d", r"[$&*@^]\w|[!#][a-z]|!\d")
    return len(value) > 8 and all(re.search(k, value) for k in kinds)


def _looks_generated(value: str) -> bool:
    if len(value) < _SHORTEST_KEY or len(re.findall(r"\d[A-Za-z]", value)) < 3:
        return False
    shares = [count / len(value) for count in Counter(value).values()]
    return -sum(share * math.log2(share) for share in shares) >= _RANDOM_BITS
