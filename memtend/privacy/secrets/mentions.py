"""Where a text speaks of a credential, and of what sort."""

import re
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

from memtend.privacy.lexicon import Sense, credential_words, lexicon
from memtend.privacy.passage import UNSPACED, Passage

_KEY_WORDS = re.compile(r"[A-Z]?[a-zß-ÿа-я]+|[A-Z]+(?![a-z])|[^\x00-\x7f]+")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_PASSWORD_ENDINGS = ("pwd", "pass", "pw")
_KEY_ENDINGS = ("token", "secret", "key")
_CODE_REACH = 5  # words


class Credential(Enum):
    PASSWORD = "password"  # anything that a person chooses
    PHRASE = "phrase"  # several words
    CODE = "code"  # digits, or a list of short codes
    KEY = "key"  # long and random
    ACCESS = "access"  # not a credential, but a word such as "login" that one may follow


class Mention(NamedTuple):
    start: int
    end: int
    credential: Credential


@cache
def _named() -> dict[str, Credential]:
    return {word: each for each in Credential for word in credential_words(each.value)}


@cache
def triggers() -> frozenset[str]:
    """One word of each name. The other of a pair is looked for only beside it."""
    # The longer word is the rarer.
    words = {max(reversed(name.split("_")), key=len) for name in _named()}
    return frozenset(words | credential_words("any code"))


@cache
def _in_unspaced_scripts() -> re.Pattern[str]:
    names = sorted(filter(_IS_UNSPACED.match, _named()), key=len, reverse=True)
    return re.compile("|".join(names))


@cache
def _misspelt() -> frozenset[str]:
    """Words for a password with a letter left out or doubled, or two letters swapped."""
    return frozenset(
        slip
        for word in ("password", "passwort", "kennwort", "contraseña", "passphrase", "пароль")
        for at in range(1, len(word))
        for slip in (
            word[:at] + word[at + 1 :],
            word[:at] + word[at] + word[at:],
            word[: at - 1] + word[at] + word[at - 1] + word[at + 1 :],
        )
    )


@lru_cache(maxsize=16384)
def _in_compound(word: str) -> Credential | None:
    """`dbpassword`, "Zugangspasswort", "паролем"."""
    if any(stem in word for stem in credential_words("password stem")):
        return None if word in ("passwordless", "1password") else Credential.PASSWORD
    if word in _misspelt() and lexicon().sense(word) is Sense.RARE:
        return Credential.PASSWORD
    if any(stem in word for stem in credential_words("key stem")):
        return None if "ключи" in word[1:] or "ключе" in word[1:] else Credential.KEY
    if not word.endswith(_KEY_ENDINGS + _PASSWORD_ENDINGS) or lexicon().sense(word) != Sense.RARE:
        return None
    return Credential.KEY if word.endswith(_KEY_ENDINGS) else Credential.PASSWORD


def mentions(passage: Passage) -> list[Mention]:
    """In the order of the text."""
    words = passage.vocabulary & triggers()
    if passage.unusual:
        words.update(filter(_in_compound, passage.unusual))
    if not (words or passage.is_unspaced):
        return []
    found = [
        Mention(passage.start(index), passage.end(index), credential)
        for index in passage.find(words)
        if (credential := _at(passage, index))
    ]
    if passage.is_unspaced:
        for name in _in_unspaced_scripts().finditer(passage.text):
            found.append(Mention(*name.span(), _named()[name[0]]))
        found.sort(key=lambda mention: mention.start)
    return found


def _is_plain(before: str, word: str) -> bool:
    """A Redis key is no credential, and a Redis token is one."""
    if before in credential_words("plain token"):
        return True
    return before in credential_words("plain key") and word.startswith(("key", "cl", "ch", "ключ"))


def _at(passage: Passage, index: int) -> Credential | None:
    named, word, before = _named(), passage.lower[index], passage.word(index - 1)
    credential = (
        named.get(f"{before}_{word}")
        or named.get(f"{word}_{passage.word(index + 1)}")
        or named.get(word)
        or _in_compound(word)
    )
    following = passage.word(index + 1 + (passage.word(index + 1) in ("de", "del")))
    if following in credential_words("plain key after"):
        return None
    if word in ("license", "licence") and passage.gaps[index + 1][:1] in (":", "-"):
        return None  # a package's terms
    if credential is Credential.KEY and _is_plain(before, word):
        return None
    if not credential and word in credential_words("any code"):
        span = passage.start(index), passage.end(index)
        is_owned = before in (
            "the",
            "my",
            "our",
            "le",
            "el",
            "o",
            "der",
            "mein",
            "mon",
            "mi",
            "meu",
        )
        opens = passage.near(*span, credential_words("opened by a code"), _CODE_REACH, _CODE_REACH)
        if (opens or is_owned) and not passage.near(*span, credential_words("other code"), 6, 6):
            return Credential.CODE
    return credential


class Key(NamedTuple):
    credential: Credential
    certain: bool  # False for a bare `key` or `auth`, whose value must look the part


@lru_cache(maxsize=4096)
def named_by(key: str) -> Key | None:
    """What a variable or a column holds: `DB_PASS_PROD` a password, `password_file` none."""
    words = [word.lower() for word in _KEY_WORDS.findall(key)][-6:]
    for at in reversed(range(len(words))):
        word, before = words[at], words[at - 1] if at else ""
        if word in credential_words("about a credential"):
            return None
        credential = _named().get(f"{before}_{word}") or _named().get(word) or _in_compound(word)
        if word in credential_words("any code") and before in credential_words("opened by a code"):
            credential = Credential.CODE
        if word in ("pass", "creds", "credentials"):
            is_last = 0 < at == len(words) - 1
            return Key(Credential.PASSWORD, certain=is_last and (word == "pass" or key.isupper()))
        if credential is Credential.KEY:
            if _is_plain(before, word):
                return None
            qualified = before in credential_words("secret key") or key.isupper()
            is_auth = word == "auth" and at > 0 and key.isupper()
            certain = (
                is_auth
                or word.endswith(("secret", "token", "apikey", "salt"))
                or (qualified and at > 0)
            )
            return Key(credential, certain and at >= len(words) - 2)
        if credential and credential is not Credential.ACCESS:
            return Key(credential, certain=at == len(words) - 1 or key.isupper())
    return None
