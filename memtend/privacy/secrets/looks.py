"""How much a value looks like a secret, whatever stands around it."""

import re
from base64 import b64decode
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from memtend.privacy.lexicon import credential_words, cues, english, lexicon
from memtend.privacy.secrets.mentions import Credential, Key


class Look(IntEnum):
    POINTER = 0  # only says where the secret is: $TOKEN, <key>, env["KEY"], ****
    TECHNICAL = 1  # 2.4.1, 30min, sha256, OPS-12, config.yaml
    WORD = 2  # marmalade
    NUMBER = 3  # 482913
    NAME = 4  # could be a host or a resource as well: blue-otter-7, OtterLamp, 9fceb02
    CHOSEN = 5  # Otter2031, p@ssw0rd
    RANDOM = 6


_POINTER = re.compile(
    r"""\$[{(] | \$(?:[A-Z_][A-Z_\d]*+|[a-z_]++|[a-z]++(?:[A-Z][a-z]++)++)(?:$|[/:.]) | \$env:
      | %[({] | %\w++%?$ | \#\{ | \{\{ | \{[\w.]*+(?:\}|$) | <[^>]*+>$ | <[a-z_-]++$ | \[\w*+\]?$
      | (?=\w*?(?:PASS|PW|SECRET|KEY|TOKEN|CRED|ENV|VAR|CHANGE|SET))[A-Z]++(?:_[A-Z\d]++)++$
      | (?:[\w-]{0,12}[_-])?(?:[*•]{3}|\.{3}|…|[xX]{4}) | [xX]{3}$ | ![A-Za-z]++$
      | (?i:your|my|insert|replace|enter|some|tu|su|seu|sua|dein|votre|ton|ваш)[_-]\D++$
      | \D+?[_-](?i:here|aqu[ií]|hier|ici)$ | [^\0-\u2e7f]*?(?:请|你的|您的|ここに)
      | [A-Za-z_][\w.:>-]*+
        (?:\((?:\*{0,2}+[a-zA-Z_.]*+(?:[,()=\[]|$)|["'\d])|\[(?:["':A-Za-z]|-?\d\]|$)|!\()
      | \[[\[*] | [&?]\w++= | \?[a-z]++\}?$ | \{\w++![rs]\} | \*[A-Za-z_]++\*$ | \.\w++\(
      | (?:process\.env|os|env|var|self|this|secrets|settings|config|req|request|data|local)\.\w
      | (?:~|\.\.?)?/[\w.-]++/ | ~/ | \./ | [A-Z]:\\ | [a-z][a-z\d+]{1,12}:// | arn: | vault:
      | (?!(?i:super|top|very)_?(?i:secret))
        [A-Za-z_]*?(?:_|(?<=[a-z])(?=[A-Z]))(?i:password|passwd|pass|pwd|token|secret|key)$""",
    re.VERBOSE,
)
_TECHNICAL = re.compile(
    r"""[~^<>=]{0,2}v?\d++(?:\.[\dx*]++)++(?:[+-]?[a-z]++[.\d]*+)?\+?       # 2.4.1-rc1
      | [\w@/.-]+?(?:[=~<>]=|[@:^]v?|-v?)\d++(?:\.[\dx]++)++[\w.-]*+        # jose==3.3.0
      | \d{4}-\d\d(?:-\d\d(?:T[\d:.+Z-]++)?)? | \d\d?/\d\d?(?:/\d{2,4})? | \d\d?(?::\d\d)++\w{0,3}
      | [$€£~<>]?\d[\d,.]*+(?:[-–]\d++)?(?:[%+]|-?[a-zA-Z]{1,2}|-[a-z-]++|/[a-z]++
          |(?i:bits?|bytes?|chars?|days?|hours?|hrs|mins?|secs?|[kmgt]ib|rps|qps|stellig\w*+))
      | [$€£#][\d,.]++ | [A-Z]{2,8}-\d{1,6}(?:-\d++)? | [A-Z]{1,6}\d{1,3}(?<!123)
      | [A-Z]++(?:_[A-Z\d]++)++                                             # ERR_TIMED_OUT
      | --?[a-zA-Z][a-zA-Z-]*+ | @[\w./-]++ | [\w.+-]++@[a-z\d-]++(?:\.[a-z\d-]++)++(?::\S*+)?
      | [\w-]++(?:\.[\w-]++)*?\.(?:[a-z]{2,8}|p8|p12|mp[34]|7z)(?::\d++)*+(?:/\S*+)?  # a file
      | [a-z][a-z\d.-]*+:\d{2,5} | [\d.]++(?:[:/]\d++)
      | /?[a-z\d_.:{}*-]++(?:/[a-z\d_.:{}*-]*+)++ | /[\w-]++ | \.[a-z][\w.-]*+
      | (?i:ctrl|cmd|alt|shift|win)(?:\+\w++)++ | [a-z]++(?:_[a-z]++)++\#\d++
      | (?i:error|issue|bug|ticket|order|build|case|invoice|pr)\#\d++
      | [Pp]assword(?:[A-Z][a-z]++)++                                       # passwordEncoder
      | (?:RFC|rfc)\d++\S*+ | [\w.-]++(?:/[\w.-]++)++\.[a-z]{1,4}
      | [a-z]++\d?(?:\.[A-Z][A-Za-z]++)++
      | [A-Za-z_]++(?:(?:\.|::|/|:)[A-Za-z_]++)++ | [A-Za-z]++['’][a-z]++""",
    re.VERBOSE,
)
# How things are named. One of these is a password only where the text says so.
_THING = re.compile(
    r"""[A-Z][A-Z.\d]{1,7}v\d\w? | \w+_v\d\d?                # IMDSv2, Standard_D4s_v5
      | [A-Z][a-z]{2,3}2[A-Z][a-z]{2}                        # Word2Vec
      | [a-z]{1,8}-0[a-f\d]{16}                              # a cloud's resource
      | 01[\dA-HJKMNP-TV-Z]{24}                              # a ULID
      | nvme\d[np\d]++ | (?:wl|en)[opsx]\d\w++ | tty[A-Z]++\d  # a device""",
    re.VERBOSE,
)
_ERROR_CODE = re.compile(r"([A-Z]{1,6})(?!1234|19\d\d$|20[0-3]\d$)\d{4,6}")
_DATED_WORD = re.compile(r"[A-Za-z]{4,}(?:19|20)\d\d")
_HEX = re.compile(r"(?:0x)?[a-f\d]++(?:-[a-f\d]{4,}+)*+", re.IGNORECASE)
_LETTERS = re.compile(r"[^\W\d_]+")
_SYMBOL = re.compile(r"[!@#$%^&*?+~=|<>;€£§]")
_CAPITALISED_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
_EXCLAIMED = re.compile(r"[A-Za-z][a-z]{2,}(?:[A-Z][a-z]{3,})+!")
_SHORTEST = 6
_LONG = 16


@lru_cache(maxsize=4096)
def look_of(value: str) -> Look:
    if _POINTER.match(value) or not any(map(str.isalnum, value)):
        return Look.POINTER
    if value.replace("_", "").isdigit():
        return Look.NUMBER
    if value.isalpha() and (value.islower() or value.istitle() or value.isupper()):
        return Look.WORD
    if _names_a_thing(value):
        return Look.NAME
    if is_random(value, shortest=_LONG):
        return Look.RANDOM
    if len(value) > _SHORTEST and _HEX.fullmatch(value):
        return Look.RANDOM if len(value) >= _LONG else Look.NAME
    if len(value) > 200 or _TECHNICAL.fullmatch(value) or _is_a_term(value):
        # Server2019 is a product, and a password too.
        return Look.NAME if _DATED_WORD.fullmatch(value) else Look.TECHNICAL
    return _chosen_or_name(value)


def _names_a_thing(value: str) -> bool:
    if code := _ERROR_CODE.fullmatch(value):
        return code[1].lower() not in english() and not _is_a_term(value)
    return len(value) < 27 and bool(_THING.fullmatch(value)) and not _is_a_term(value)


def _is_a_term(value: str) -> bool:
    """argon2id, AES-256-GCM, postgres15."""
    first = _LETTERS.match(value.lower())
    if value.lower() in credential_words("technical") or value.lower() in lexicon().tools:
        return True
    if not first or _SYMBOL.search(value):
        return False
    if first[0] not in credential_words("technical"):
        return first[0] in lexicon().tools and bool(re.fullmatch(r"\d\d?", value[first.end() :]))
    return (
        len(first[0]) > 1
        and not value[first.end() :].isalpha()
        and len(value) < 24
        and not value.endswith("123")
    )


def _chosen_or_name(value: str) -> Look:
    digits = sum(map(str.isdigit, value))
    if len(value) < _SHORTEST:
        return Look.NAME if digits or _SYMBOL.search(value) else Look.TECHNICAL
    if (
        _SYMBOL.search(value.rstrip("!?="))
        or (digits and value[-1] in "!?")
        or _EXCLAIMED.fullmatch(value)
    ):
        return Look.CHOSEN
    if not digits:
        return Look.TECHNICAL if _is_a_class(value) else Look.NAME
    parts = re.split(r"[-_./:]", value)
    if len(parts) == 1:
        numbered_host = re.fullmatch(r"[a-z]+(?:0\d|\d)", value)
        return Look.NAME if numbered_host else Look.CHOSEN
    jumbled = any(len(part) > 7 and _changes(part) > 2 for part in parts)
    if jumbled and len(value) >= _LONG:
        return Look.RANDOM
    leet = any(re.search(r"[a-z]\d[a-z]{2}|[a-z]{2}\d[a-z]", part, re.I) for part in parts)
    capitals = not value.islower() and not value.isupper()
    return Look.CHOSEN if jumbled or leet or capitals else Look.NAME


def _is_a_class(value: str) -> bool:
    """CredentialProvider, as against OtterLamp."""
    last = _CAPITALISED_WORD.findall(value)[-1:]
    is_camel_case = value.lstrip("_").isalpha() and bool(last) and last[0].istitle()
    return is_camel_case and last[0].lower() in cues("technical talk", "ends a class name")


def _changes(value: str) -> int:
    return sum(a.isdigit() != b.isdigit() for a, b in pairwise(value))


def is_random(run: str, shortest: int) -> bool:
    """Random base64 changes class at most characters; identifiers and paths change at few.

    Hexadecimal has one case, so commit hashes and UUIDs never count.
    """
    run = run[:200]
    classes = ["d" if c.isdigit() else "u" if c.isupper() else "l" for c in run if c.isalnum()]
    if len(classes) < shortest or "d" not in classes:
        return False
    words = (word for word in _CAPITALISED_WORD.findall(run) if word.lower() in english())
    if sum(map(len, words)) > len(run) / 4:
        return False
    mixed = min(classes.count("u"), classes.count("l")) >= len(classes) / 6
    return mixed and sum(a != b for a, b in pairwise(classes)) >= len(classes) * 0.45


def _is_a_pair(value: str) -> bool:
    """user:password in base64, as Docker and npm keep it."""
    try:
        return bool(re.fullmatch(rb"[\w.@-]{2,}:[!-~]{3,}", b64decode(value, validate=True)))
    except ValueError:
        return False


def is_state(word: str) -> bool:
    """Whether it describes a credential, or is too small a word to be one."""
    word = word.lower()
    lists = (credential_words("state"), cues("grammar"), cues("foreign grammar"))
    return any(word in each for each in lists)


def fits(key: Key, value: str) -> bool:
    """Whether a value that is assigned to this key is the credential itself."""
    look = look_of(value)
    if look is Look.POINTER or len(value) < 3 or is_state(value):
        return False
    if key.credential is Credential.CODE:
        return look is Look.NUMBER or (look >= Look.NAME and any(map(str.isdigit, value)))
    if key.credential is not Credential.KEY:
        return not value.startswith("PASSWORD") if key.certain else look >= Look.CHOSEN
    if " " in value:  # as often a message about a secret
        words = value.split()
        return key.certain and len(words) < 5 and value.islower() and not any(map(is_state, words))
    if not key.certain:
        return (
            look is Look.RANDOM or (look is Look.CHOSEN and len(value) >= 12) or _is_a_pair(value)
        )
    plain = english().issuperset(re.split(r"[_-]", value.lower()))
    if look in (Look.WORD, Look.NUMBER):
        return len(value) >= (12 if plain or look is Look.NUMBER else 8)
    return look >= Look.NAME and len(value) >= (16 if plain else _SHORTEST)
