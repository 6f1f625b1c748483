"""How someone is found online: emails, IP addresses, handles and home directories."""

import ipaddress
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from memtend.privacy.compounds import is_coined
from memtend.privacy.detectors.spelling import name_likeness
from memtend.privacy.lexicon import NAMELIKE, Sense, credential_words, cues, lexicon
from memtend.privacy.passage import HIDDEN, UNSPACED, Passage, PrivateKind, PrivateSpan

_LETTER = rf"[^\W{UNSPACED}]"
_DOMAIN = re.compile(
    rf"(?:@|%40| ?[\[(]at[\])] ?)(?:(?:{_LETTER}|-){{1,63}}+(?:\.| ?[\[(]dot[\])] ?)){{1,8}}"
    rf"(?P<top>[^\W\d_{UNSPACED}]{{2,24}}+)"
)
# Read backwards from the @.
_MAILBOX = re.compile(rf"(?:[.%+'-]{{0,2}}{_LETTER}++)++")
_IN_A_URL = re.compile(r"://[^\s/:]*+:(?!\d+/)\S++$")  # a password and a host
_SPELT_OUT = re.compile(
    r"(?<![\w.-])(?!(?:is|look|us|me|it) )[\w.-]{2,40}+(?: dot \w{1,30}+){0,2}"
    r" at [\w-]{2,40}+(?: dot [a-z]{2,12}+){1,3}"
)
_FILE_TYPES = frozenset({"png", "jpg", "jpeg", "svg", "webp", "gif", "js", "json", "service"})
_IPV4 = re.compile(r"\d(?<![\w.].)\d{0,2}(?:\.\d{1,3}){3}(?!\w|\.\d)", re.ASCII)
_IPV6 = re.compile(r"(?<![\w:])(?:[\da-fA-F]{0,4}+:){2,7}[\da-fA-F]{0,4}+(?![\w:])", re.ASCII)
_IPV6_HINT = re.compile(r":(?::|[\da-fA-F]{1,4}:[\da-fA-F]{1,4}:)")
_RESOLVERS = frozenset({"1.1.1.1", "8.8.8.8", "8.8.4.4", "9.9.9.9"})

_HOME = re.compile(
    r"(?:/home/|/Users/|\\Users\\{1,2}|-Users-)"
    r"((?<=-)\w{1,32}|\w[\w.-]{0,31}(?<!\.)(?: \w+(?=\\))?)"
)
_PROFILE = re.compile(r"(?:linkedin\.com/in|twitter\.com|instagram\.com|facebook\.com)/([\w.-]*\w)")
_HANDLE = re.compile(r"@(?<![^\s(<,].)([A-Za-z]\w{1,30}+(?:[.-]\w{1,30}+){0,2}+)(?![/(])", re.ASCII)
_LOGIN = re.compile(r"(?<![\w./-])[a-z]++(?:[._][a-z]++)?_?\d{0,6}+(?![\w/(-]|\.\w)", re.ASCII)
# Initials run into a surname, as no word of a language begins.
_INITIALS = re.compile(
    r"[a-z]\.[a-z]{5}|[bcdfgjkmnpqrtvwxz][bcdfgjkmpqtvwxz][a-z]{4}|[jmnr][lnrs][a-z]{4}"
)
_DOTTED = re.compile(
    r"(?<![^\s(\"'=:,])([a-z]{1,12}+)\.([a-z]{4,20}+)\d{0,4}+(?![\w/(@=\[-]|\.\w| =)"
)
_NAME_LIKE = -0.3
_BEFORE_A_PASSWORD = re.compile(r"(?<![\w./-])([a-z][a-z\d]{3,20}+) / \0", re.ASCII)
_ROLE_ACCOUNTS = frozenset(
    [
        "user",
        "username",
        "runner",
        "ubuntu",
        "node",
        "app",
        "shared",
        "public",
        "default",
        "me",
        "you",
        "name",
        "ec2-user",
        "vscode",
        "linuxbrew",
        "jenkins",
        "airflow",
        "git",
        "deploy",
        "www",
        "admin",
    ]
)


def emails(passage: Passage) -> Iterator[PrivateSpan]:
    text = passage.text
    if "dot" in passage.vocabulary:
        yield from (PrivateSpan(*m.span(), PrivateKind.EMAIL) for m in _SPELT_OUT.finditer(text))
    if not ("@" in text or "%40" in text or "at]" in text or "at)" in text):
        return
    for domain in _DOMAIN.finditer(text):
        at = domain.start()
        mailbox = _MAILBOX.match(text[max(at - 64, 0) : at][::-1])
        if _IN_A_URL.search(text, max(at - 200, 0), at):
            continue
        is_a_cipher = domain[0] == "@openssh.com"
        if mailbox and mailbox[0] != "tig" and not is_a_cipher and domain["top"] not in _FILE_TYPES:
            yield PrivateSpan(at - mailbox.end(), domain.end(), PrivateKind.EMAIL)


def ip_addresses(passage: Passage) -> Iterator[PrivateSpan]:
    text = passage.text
    if text.count(".") < 3 and text.count(":") < 2:
        return
    for pattern in (_IPV4, _IPV6) if _IPV6_HINT.search(text) else (_IPV4,):
        for match in pattern.finditer(text):
            start, end = match.span()
            network = match[0].endswith(".0") and text[end : end + 1] == "/"
            version = pattern is _IPV4 and _is_a_version(passage, match)
            if not network and not version and _names_a_machine(match[0]):
                yield PrivateSpan(start, end, PrivateKind.IP)


def _is_a_version(passage: Passage, found: re.Match[str]) -> bool:
    """Versions begin with small numbers, as few addresses outside 10.0.0.0/8 do."""
    (start, end), text = found.span(), passage.text
    if text[max(start - 2, 0) : start] in ("==", ">=", "~=") or text[end : end + 2] in ("-r", "-b"):
        return True
    if passage.near(start, end, cues("network"), 2, 0) or re.match(r":\d", text[end : end + 2]):
        return False
    major, minor = map(int, found[0].split(".")[:2])
    if passage.near(start, end, cues("version"), 5 if major < 100 else 1, 0):
        return True
    is_small = major <= 30 and major != 10 and minor <= 30
    return is_small and not passage.near(start, end, cues("network"), 6, 2)


def _names_a_machine(value: str) -> bool:
    if len(value) < 7 or value in _RESOLVERS:  # a[1::2] is a valid address too
        return False
    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return False
    is_no_host = address.is_loopback or address.is_unspecified or address.is_multicast
    return not (is_no_host or value.startswith(("255.", "ffff:")))


def usernames(passage: Passage) -> Iterator[PrivateSpan]:
    text = passage.text
    if "/home/" in text or "Users" in text or ".com/" in text:
        for match in chain(_HOME.finditer(text), _PROFILE.finditer(text)):
            if match[1].lower() not in _ROLE_ACCOUNTS and not _is_a_service(match[1].lower()):
                yield PrivateSpan(*match.span(1), PrivateKind.USER)
    if passage.unusual:
        yield from _logins(passage)
    if "@" not in text:
        return
    for match in _HANDLE.finditer(text):
        if _is_mention(text, match):
            yield PrivateSpan(*match.span(1), PrivateKind.USER)


def _is_a_service(account: str) -> bool:
    """postgres, gitlab-runner."""
    first = account.partition("-")[0]
    return first == "ci" or (first in lexicon().tools and first not in lexicon().given)


def _logins(passage: Passage) -> Iterator[PrivateSpan]:
    """An initial and a surname, or an odd word that is called an account."""
    text = passage.text
    for index in passage.find(set(filter(_is_initial_and_surname, passage.unusual))):
        start, end = passage.start(index), passage.end(index)
        called = passage.near(start, end, cues("account holder"), 2, 4)
        if passage.words[index].islower() and (called or not passage.language):
            yield PrivateSpan(start, end, PrivateKind.USER)
    if "." in text.rstrip("."):
        for login in _DOTTED.finditer(text):
            if _is_a_dotted_name(*login.groups()):
                yield PrivateSpan(*login.span(), PrivateKind.USER)
    if passage.has(cues("account holder")) and any(map(_has_an_odd_stem, passage.unusual)):
        for login in _LOGIN.finditer(text):
            if _is_odd(login[0]) and passage.near(*login.span(), cues("account holder"), 3, 4):
                yield PrivateSpan(*login.span(), PrivateKind.USER)
    if HIDDEN in text and "/" in text:
        for login in _BEFORE_A_PASSWORD.finditer(text):
            if lexicon().sense(login[1]) in NAMELIKE:
                yield PrivateSpan(*login.span(1), PrivateKind.USER)


def _is_a_dotted_name(first: str, last: str) -> bool:
    """ada.okafor or a.okafor, as against `e.target` and `os.getcwd`."""
    words = lexicon()
    if len(first) > 1 and words.sense(first) not in (Sense.GIVEN, Sense.WORD_OR_NAME):
        return False
    if words.sense(last) is Sense.RARE:
        return len(last) > 5 and not is_coined(last) and name_likeness(last) > _NAME_LIKE
    return words.sense(last) in (Sense.FAMILY, Sense.GIVEN)


@lru_cache(maxsize=16384)
def _has_an_odd_stem(word: str) -> bool:
    stem = word.rstrip("0123456789")
    return len(stem) > 3 and stem.isalpha() and lexicon().sense(stem) in NAMELIKE


@lru_cache(maxsize=16384)
def _is_odd(login: str) -> bool:
    stem = max(re.split(r"[._\d]", login), key=len)
    if len(stem) < 4 or lexicon().sense(stem) not in NAMELIKE:
        return False
    if stem in credential_words("technical"):
        return False
    if login[-1].isdigit():
        return True
    # With two letters' room for the initials, the rest must sound like a name.
    return bool(_INITIALS.match(login)) and name_likeness(stem[1:]) > _NAME_LIKE


@lru_cache(maxsize=16384)
def _is_initial_and_surname(word: str) -> bool:
    words, letters = lexicon(), word.rstrip("0123456789")
    if (
        len(letters) < 7
        or not word.isascii()
        or word.endswith("ing")
        or words.sense(letters) is not Sense.RARE
    ):
        return False
    surname = letters[1:]
    return words.sense(surname) in (Sense.FAMILY, Sense.GIVEN) and surname in words.family


def _is_mention(text: str, handle: re.Match[str]) -> bool:
    """As against a decorator, a doc tag, a CSS rule or @here."""
    head = re.split(r"[._-]", handle[1].lower())[0]
    sense = lexicon().sense(head)
    if sense in (Sense.GIVEN, Sense.WORD_OR_NAME, Sense.FAMILY):
        return True
    if head.endswith("bot"):
        return False
    ends_line = text[handle.end() : handle.end() + 1] in ("\n", "")
    alone = ends_line and not text[max(handle.start() - 2, 0) : handle.start()].strip()
    code = alone or head in cues("decorator") or not handle[1].islower()
    return sense in (Sense.RARE, Sense.PROPER) and not code
