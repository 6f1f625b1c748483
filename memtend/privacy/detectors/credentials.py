"""Secrets that show by their form: vendors' keys, private keys, passwords in URLs and commands."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memtend.privacy.lexicon import english
from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan

_VENDOR_KEY = re.compile(
    r"""
    (?: (?:sk|pk|rk)[-_](?=[\w-]{0,60}[\dA-Z])[\w-]{16,}+
      | (?:gh[pousr]|github_pat|hf|npm|whsec|shpat|shpss|dop_v1|gsk|pnu|pnb|lin_api|sbp|glsa|ntn)
        _(?=\w{0,60}[\dA-Z])\w{16,}+
      | (?:xox[abeprs]|xapp|glpat|glrt|pypi|xai|GOCSPX)-(?=[\w-]{0,60}[\dA-Z])[\w-]{10,}+
      | (?:AKIA|ASIA)[A-Z\d]{12,}+ | AIza[\w-]{20,}+ | dapi[a-f\d]{32}
      | (?:SG|ya29|hvs)\.[\w-]{16,}+(?:\.[\w-]++)?
      | eyJ[\w-]{8,}+(?:\.[\w-]++){0,4}
    )""",
    re.VERBOSE | re.ASCII,
)
_VENDOR_WORDS = frozenset(
    [
        "sk",
        "pk",
        "rk",
        "ghp",
        "gho",
        "ghu",
        "ghs",
        "ghr",
        "github",
        "hf",
        "npm",
        "whsec",
        "shpat",
        "shpss",
        "dop",
        "gsk",
        "pnu",
        "pnb",
        "lin",
        "sbp",
        "glsa",
        "ntn",
        "xoxa",
        "xoxb",
        "xoxe",
        "xoxp",
        "xoxr",
        "xoxs",
        "xapp",
        "glpat",
        "glrt",
        "pypi",
        "xai",
        "gocspx",
        "sg",
        "ya29",
        "hvs",
    ]
)
_VENDOR_STARTS = ("akia", "asia", "aiza", "dapi", "eyj")

# Each is scanned for only when its first item is in the text.
_IN_CONTEXT = [
    (hint, re.compile(pattern, re.ASCII))
    for hint, pattern in (
        # A key that was cut short has no end line.
        (
            "PRIVATE KEY",
            r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
            r"(?:(?:\s|\\[nr])++"
            r"(?:[\w+/=]{16,}+|[\w-]{4,12}: [\w,. -]++|[\w+/=]++(?=[\r\n\\]| ?-|$)))*+"
            r"(?:(?:\s|\\[nr])*+-----END [A-Z ]{0,40}-----)?)",
        ),
        ("://", r"://([^\s:/@\0\"']{0,64}:(?![$<{*])[^\s/\0\"]{1,128})@(?=[\w\[])"),
        ("hooks.slack", r"hooks\.slack\.com/(?:services|workflows)/([\w/]{16,}+)"),
        ("/webhooks/", r"discord(?:app)?\.com/api/webhooks/([\w/-]{16,}+)"),
        ("earer ", r"[Bb]earer ((?=[\w.~+/-]{0,40}\d)[\w.~+/-]{8,}+=*+)"),
        ("Basic ", r"ion[\"']?: [\"']?Basic ([\w+/]{8,}+=*+)"),
        ("curl ", r" (?:-u|--user) [\"']?([^\s:\0$]{1,64}:[^\s\0\"'$]++)"),
        ("mysql", r"mysql[^\n]{0,80}? -p[\"']?([^\s\0\"'$]{3,}+)"),
        ("sshpass", r"sshpass -p ?[\"']?([^\s\0\"'$]++)"),
        ("ookie: ", r"[Cc]ookie: ([\w.-]{1,64}=[^\s\0\"';]{8,}+(?:; [\w.-]++=[^\s\0\"';]++)*+)"),
    )
]
_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
_RANDOM_LENGTH = 20
_DIGEST = re.compile(r"sha\d{1,3}[-:]|(?:call|toolu|msg|req|resp|chatcmpl)[_-]|base64,")
_KEY_RUN = re.compile(r"(?<![\w+/-])[\w+/-]{24,}+={0,2}", re.ASCII)


def credentials(passage: Passage) -> Iterator[PrivateSpan]:
    text = passage.text
    if passage.unusual:
        yield from _keys(passage)
    if ":" in text or "-" in text or "/" in text or "earer" in text:
        for hint, pattern in _IN_CONTEXT:
            if hint in text:
                yield from (
                    PrivateSpan(*found.span(1), PrivateKind.SECRET)
                    for found in pattern.finditer(text)
                )


def _keys(passage: Passage) -> Iterator[PrivateSpan]:
    text, reached = passage.text, 0
    long = [word for word in passage.unusual if len(word) >= 10]
    starts = passage.unusual & _VENDOR_WORDS
    starts.update([word for word in long if word.startswith(_VENDOR_STARTS)])
    for index in passage.find(starts):
        start = passage.start(index)
        if start >= reached and (key := _VENDOR_KEY.match(text, start)):
            reached = key.end()
            yield PrivateSpan(start, reached, PrivateKind.SECRET)
    if not all(map(str.isalpha, long)):
        for run in _KEY_RUN.finditer(text):
            digest = _DIGEST.search(text, max(run.start() - 7, 0), run.start() + 9)
            if not digest and _is_random(run[0][:200]):
                yield PrivateSpan(*run.span(), PrivateKind.SECRET)


def _is_random(run: str) -> bool:
    """Random base64 changes class at most characters; identifiers and paths change at few.

    Hexadecimal has one case, so commit hashes and UUIDs never count.
    """
    classes = ["d" if c.isdigit() else "u" if c.isupper() else "l" for c in run if c.isalnum()]
    if len(classes) < _RANDOM_LENGTH or "d" not in classes:
        return False
    if sum(len(word) for word in _WORD.findall(run) if word.lower() in english()) > len(run) / 4:
        return False
    mixed = min(classes.count("u"), classes.count("l")) >= len(classes) / 6
    return mixed and sum(a != b for a, b in pairwise(classes)) >= len(classes) * 0.45
