"""How someone is found online: emails, IP addresses, handles and home directories."""

import ipaddress
import re
from collections.abc import Iterator
from itertools import chain

from memtend.privacy.lexicon import Sense, cues, lexicon
from memtend.privacy.passage import UNSPACED, Passage, PrivateKind, PrivateSpan

_LETTER = rf"[^\W{UNSPACED}]"
_DOMAIN = re.compile(
    rf"(?:@|%40| ?[\[(]at[\])] ?)(?:(?:{_LETTER}|-){{1,63}}+(?:\.| ?[\[(]dot[\])] ?)){{1,8}}"
    rf"(?P<top>[^\W\d_{UNSPACED}]{{2,24}}+)"
)
# Read backwards from the @.
_MAILBOX = re.compile(rf"(?:[.%+'-]{{0,2}}{_LETTER}++)++")
_IN_A_URL = re.compile(r"://[^\s/:]*+:[^\s/]++$")  # a password and a host
_FILE_TYPES = frozenset({"png", "jpg", "jpeg", "svg", "webp", "gif", "js", "json", "service"})
_IPV4 = re.compile(r"\d(?<![\w.].)\d{0,2}(?:\.\d{1,3}){3}(?!\w|\.\d)", re.ASCII)
_IPV6 = re.compile(r"(?<![\w:])(?:[\da-fA-F]{0,4}+:){2,7}[\da-fA-F]{0,4}+(?![\w:])", re.ASCII)
_IPV6_HINT = re.compile(r":(?::|[\da-fA-F]{1,4}:[\da-fA-F]{1,4}:)")
_VERSION = re.compile(r"(?:version|ver\.?|release|build|section|firmware|[=~>]=)[ :\"]{0,4}$", re.I)
_RESOLVERS = frozenset({"1.1.1.1", "8.8.8.8", "8.8.4.4", "9.9.9.9"})

_HOME = re.compile(
    r"(?:/home/|/Users/|\\Users\\{1,2}|-Users-)"
    r"((?<=-)\w{1,32}|\w[\w.-]{0,31}(?<!\.)(?: \w+(?=\\))?)"
)
_PROFILE = re.compile(r"(?:linkedin\.com/in|twitter\.com|instagram\.com|facebook\.com)/([\w.-]*\w)")
_HANDLE = re.compile(r"@(?<![^\s(<,].)([A-Za-z]\w{1,30}+(?:[.-]\w{1,30}+){0,2}+)(?![/(])", re.ASCII)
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
    if not ("@" in text or "%40" in text or "at]" in text or "at)" in text):
        return
    for domain in _DOMAIN.finditer(text):
        at = domain.start()
        mailbox = _MAILBOX.match(text[max(at - 64, 0) : at][::-1])
        if _IN_A_URL.search(text, max(at - 200, 0), at):
            continue
        if mailbox and mailbox[0] != "tig" and domain["top"] not in _FILE_TYPES:
            yield PrivateSpan(at - mailbox.end(), domain.end(), PrivateKind.EMAIL)


def ip_addresses(passage: Passage) -> Iterator[PrivateSpan]:
    text = passage.text
    if text.count(".") < 3 and text.count(":") < 2:
        return
    for pattern in (_IPV4, _IPV6) if _IPV6_HINT.search(text) else (_IPV4,):
        for match in pattern.finditer(text):
            start, end = match.span()
            network = match[0].endswith(".0") and text[end : end + 1] == "/"
            version = _VERSION.search(text, max(start - 14, 0), start)
            if not network and not version and _names_a_machine(match[0]):
                yield PrivateSpan(start, end, PrivateKind.IP)


def _names_a_machine(value: str) -> bool:
    if len(value) < 7 or value in _RESOLVERS:  # a[1::2] is a valid address too
        return False
    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return False
    return not (address.is_loopback or address.is_unspecified or value.startswith("255."))


def usernames(passage: Passage) -> Iterator[PrivateSpan]:
    text = passage.text
    if "/home/" in text or "Users" in text or ".com/" in text:
        for match in chain(_HOME.finditer(text), _PROFILE.finditer(text)):
            if match[1].lower() not in _ROLE_ACCOUNTS:
                yield PrivateSpan(*match.span(1), PrivateKind.USER)
    if "@" not in text:
        return
    for match in _HANDLE.finditer(text):
        if _is_mention(text, match):
            yield PrivateSpan(*match.span(1), PrivateKind.USER)


def _is_mention(text: str, handle: re.Match[str]) -> bool:
    """As against a decorator, a doc tag, a CSS rule or @here."""
    head = re.split(r"[._-]", handle[1].lower())[0]
    sense = lexicon().sense(head)
    if sense in (Sense.GIVEN, Sense.WORD_OR_NAME, Sense.FAMILY):
        return True
    ends_line = text[handle.end() : handle.end() + 1] in ("\n", "")
    alone = ends_line and not text[max(handle.start() - 2, 0) : handle.start()].strip()
    code = alone or head in cues("decorator") or not handle[1].islower()
    return sense in (Sense.RARE, Sense.PROPER) and not code
