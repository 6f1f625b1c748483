"""Secrets that a key names: env files, YAML, JSON in prose, XML, flags, SQL and code."""

import re

from memtend.privacy.lexicon import english
from memtend.privacy.passage import UNSPACED, Span
from memtend.privacy.secrets.looks import Look, fits, look_of
from memtend.privacy.secrets.mentions import Credential, Key, Mention, named_by
from memtend.privacy.secrets.pieces import trimmed

_KEY_CHARACTERS = re.compile(rf"(?:[^\W{UNSPACED}]|[.-](?=\w)){{0,40}}")
_QUOTE = r"\\?[\"'`]"
# What may stand between a key and its value. The group that matches names the syntax.
_BETWEEN = re.compile(
    rf"""(?P<element> (?:{_QUOTE})?(?:\ [\w:]{{1,30}}="[^"<>\n]{{0,200}}"){{0,3}}+>
             (?:<!\[CDATA\[)? (?=[^<\s]) )
       | (?P<sibling> (?:{_QUOTE}|</\w+>)?[\s,{{]{{1,40}}+ (?:type\ *=\ *string\s{{1,20}}+)?
             (?:<value>|(?:{_QUOTE}|\w+:)?(?i:value|default)(?:{_QUOTE})?\ *[:=]\ *) )
       | (?P<assigned> (?:{_QUOTE}\]?|\*\*)? (?::\ ?(?:str|string|String)(?=\ =))?
             [ \t]{{0,24}}+(?:=>|:=|\?=|=(?!=)|:(?![:/?])|===?(?=\ ?["']))
             \**[ \t]{{0,24}}+ (?:[|>]-?\n\ ++)? )
       | (?P<argument> {_QUOTE},\ ?(?={_QUOTE}) | \((?={_QUOTE}) )
       | (?P<spaced> [ \t]{{1,24}}+ )""",
    re.VERBOSE,
)
_VALUE = re.compile(
    rf"""[bfNr\[]?(?P<quote>{_QUOTE})(?P<quoted>[^\n\0]{{1,512}}?)(?<![\\'])(?P=quote)(?!'\w)
       | [“„«「‘]\ ?(?P<curly>[^\n\0]{{1,128}}?)\ ?[”“»」’]
       | \{{(?P<braced>[^\n\0{{}}]{{1,128}})\}};
       | (?:{_QUOTE})?(?P<bare>[^\s\0"`{UNSPACED}。、]{{1,2048}}+)""",
    re.VERBOSE,
)
# Where the next setting of a connection string or a query begins, or the element ends.
_NEXT_SETTING = re.compile(r"[;&,](?:[A-Za-z_ ]{2,30}=|$)|</|\]\]>|;[A-Z][a-z]+$|\\n")
_OPENS_A_LINE = re.compile(r"(?:^|\n)[ \t>*-]*(?:export |ENV |set )?$")
_ENDS_A_LINE = re.compile(r"[ \t]*+(?:$|[\r\n]|#)")
_REST_OF_LINE = re.compile(r"[^\n\0#]{1,120}(?<![\s.])")
_A_FEW_WORDS = re.compile(r"[^\s=]++(?: \w++){1,5}")
_VARIABLE = re.compile(r"(?: = |=(?=\w++[,)]))([a-z_]{1,40}+)(?![^\s,;)])")
_CONTENT = re.compile(r"[^<\n\0]{1,200}?(?=</|\]\]>)")
_ACCOUNT = re.compile(r"(?i)\b(?:user|login|host|e?mail|smtp|account|server)")


def assigned(text: str, mention: Mention) -> Span | None:
    """The value of the key that this mention is a part of."""
    head = _KEY_CHARACTERS.match(text[max(mention.start - 40, 0) : mention.start][::-1])
    tail = _KEY_CHARACTERS.match(text, mention.end)
    start, end = mention.start - len(head[0] if head else ""), tail.end() if tail else mention.end
    between = _BETWEEN.match(text, end)
    value = between and _VALUE.match(text, between.end())
    if not (between and value and (key := named_by(text[start:end]))):
        return None
    syntax, group = between.lastgroup, value.lastgroup or "bare"
    first, last = value.span(group)
    before = text[max(start - 24, 0) : start]
    if group == "bare":
        last = first + len(trimmed(_NEXT_SETTING.split(value[group], maxsplit=1)[0]))
        is_sure = _is_a_setting(text, before, text[start:end], between, (first, last))
        if syntax == "element" and (content := _CONTENT.match(text, first)):
            last = content.end()
        elif is_sure and before[-1:] in ("", "\n") and (line := _REST_OF_LINE.match(text, first)):
            # An env file takes the rest of the line; a shell would run it.
            is_words = between[0] == "=" and bool(_A_FEW_WORDS.fullmatch(line[0]))
            is_words = is_words and not _runs_a_command(line[0])
            if key.credential is Credential.PHRASE or is_words:
                last = line.end()
                key = key._replace(credential=Credential.PHRASE) if " " in line[0] else key
    else:
        # In prose, backticks hold names: the password `db_admin` uses.
        is_sure = syntax != "spaced" or value["quote"] != "`"
        if syntax == "argument":  # as likely a list of field names
            is_sure = before.endswith(("('", '("', '"--', "'--")) and text[start:end] != "password"
            is_a_default = text[start:end].isupper() and text[first:last].islower()
            is_sure = is_sure and (is_a_default or look_of(text[first:last]) is not Look.WORD)
    if text[start:end].lower() == "pass" and _ACCOUNT.search(text, max(start - 120, 0), start):
        key = key._replace(certain=True)  # Elsewhere it is what tests do.
    if fits(Key(key.credential, key.certain and is_sure), text[first:last]) and (
        is_sure or syntax != "spaced"
    ):
        return first, last
    return None


def is_passed_on(text: str, mention: Mention) -> bool:
    """`self.password = password`, `token=api_token`."""
    value = _VARIABLE.match(text, mention.end)
    return bool(value and value[1].lower().endswith(text[mention.start : mention.end].lower()))


def _runs_a_command(line: str) -> bool:
    command = line.split()[1:2]
    return bool(command) and (command[0] not in english() or command[0] in ("make", "go", "node"))


def _is_a_setting(text: str, before: str, key: str, between: re.Match[str], value: Span) -> bool:
    """Whether a value without quotes is a literal, and not a variable or the next word."""
    said = text[value[0] : value[1]]
    ends_line = bool(_ENDS_A_LINE.match(text, value[1]))
    if between.lastgroup == "spaced":
        directive = key.isupper() or key.endswith(("pass", "pw", "auth")) or "\n" in before
        alone = ends_line and bool(_OPENS_A_LINE.search(before)) and directive
        is_flag = before.endswith(("--", " -"))
        return (is_flag or alone) and not said.startswith("-")
    if between.lastgroup != "assigned":
        return True
    is_variable = english().issuperset(said.split("_")) or look_of(said) is Look.TECHNICAL
    if between[0] == "=":
        is_argument = text[value[1] : value[1] + 1] in (",", ")") and key.islower()
        return not (is_variable and is_argument)
    if "=" in between[0]:
        return not is_variable
    ends = ends_line or text[value[1] : value[1] + 1] in ",.;)}"
    is_a_status = len(said) == 3 and said.isdigit()  # Wrong password: 401 Unauthorized
    return ends or (look_of(said) >= Look.NUMBER and not is_a_status)
