"""Secrets that only their place shows: in a URL, a header, a command line, SQL or a dotfile."""

import re
from collections.abc import Iterator

from memtend.privacy.passage import Passage, Span
from memtend.privacy.secrets.looks import Look, look_of

_VALUE = r"""(?:"([^"\n\0]{1,200})"|'([^'\n\0]{1,200})'|([^\s\0"'`-][^\s\0"`]{2,200}+))"""
_LATER = r"(?:[^\n|;&]|\\\n){0,160}?"  # in the same command
_USER = r"[\w.@\\/-]{1,64}+"

# Each pattern is tried only in a text that has one of its words. Its last group is the secret.
_PLACES = [
    (frozenset(words.split()), re.compile(pattern))
    for words, pattern in (
        ("hooks", r"hooks\.(?:slack|zapier)\.com/(?:services|workflows|hooks)/([\w/]{16,}+)"),
        ("webhooks", r"discord(?:app)?\.com/api/webhooks/([\w/-]{16,}+)"),
        ("webhookb2", r"/webhookb2/([\w/@-]{16,}+)"),
        ("sig signature", r"(?i)[?&;](?:sig|[\w-]{0,8}signature)=([\w%+/=-]{16,}+)"),
        (
            "reset invite verify confirm magic activate login",
            r"/[\w-]{0,20}(?:reset|invite|verify|confirm|magic|activate|login)[\w/-]{0,20}?"
            r"(?:/|\?\w{1,12}=)((?=[\w-]{0,15}\d)(?![a-z-]{12})[\w-]{16,}+)",
        ),
        ("community", rf"snmp-server community (?!public){_VALUE}"),
        (
            "root admin",
            r"(?<![\w/.-])(?:root|admin)[/:]"
            r"((?=\S{0,20}\d)[A-Za-z][\w!@#$%&*]{6,40}+)(?![./-]\w)",
        ),
        ("bearer", r"[Bb]earer ((?=[\w.~+/-]{0,40}\d)[\w.~+/-]{8,}+=*+)"),
        ("basic", r"ion[\"']?[:=,] ?[\"']?Basic ([\w+/]{8,}+=*+)"),
        ("cookie", r"[Cc]ookie: ([\w.-]{1,64}=[^\s\0\"';]{8,}+(?:; [\w.-]++=[^\s\0\"';]++)*+)"),
        (
            "curl http https",
            r" (?:-u|-a|-U|--user|--auth|--proxy-user)[ =]?[\"']?"
            r"([^\s:\0$]{1,64}:(?!\$)[^\s\0\"']++)",
        ),
        (
            "mysql mysqldump mysqladmin mariadb 7z 7za rar unrar",
            rf"\b(?:mysql|mariadb|7z|rar |unrar){_LATER} -p{_VALUE}",
        ),
        (
            "sshpass login mongo mongosh mongodump mongorestore",
            rf"\b(?:sshpass|(?<=\w )login(?= )|mongo(?:sh|dump|restore)? )"
            rf"(?:{_LATER} )??-p ?{_VALUE}",
        ),
        (
            "sqlcmd bcp zip unzip ipmitool pub sub",
            rf"\b(?:sqlcmd|bcp|zip|unzip|ipmitool|mosquitto_[ps]ub)\b{_LATER} -P ?{_VALUE}",
        ),
        ("keygen", rf"ssh-keygen{_LATER} -[NP] {_VALUE}"),
        ("redis valkey", rf"(?:redis|valkey)-cli{_LATER} (?:-a|AUTH|auth) {_VALUE}"),
        ("auth", r"(?m)(?:^|> )AUTH (?:\w+ )?(?!LOGIN|PLAIN)([^\s\0]{6,200})$"),
        ("ldapsearch ldapadd ldapmodify ldapwhoami", rf"\bldap\w+{_LATER} -w ?{_VALUE}"),
        ("snmpwalk snmpget", rf"\bsnmp\w+{_LATER} -[cAX] (?!public){_VALUE}"),
        ("smbclient rpcclient", rf" -U ?[\"']?{_USER}%([^\s\0\"']++)"),
        (
            "sqlplus expdp impdp connect",
            r"\b(?:sqlplus|expdp|impdp|connect)[ (\"']{1,3}\w++/([^\s\0]{1,128})@",
        ),
        ("thin", r"jdbc:oracle:thin:\w++/([^\s\0]{1,128})@"),
        ("net", rf"\bnet use {_LATER}/user:{_USER} (?!/){_VALUE}"),
        ("net", rf"\bnet user {_USER} (?!/){_VALUE} /"),
        ("htpasswd", rf"htpasswd -\w*b\w* (?:[\w./-]*[./][\w./-]* )?{_USER} {_VALUE}"),
        ("rabbitmqctl", rf"rabbitmqctl (?:add_user|change_password) {_USER} {_VALUE}"),
        ("chpasswd", r"echo [\"']?[\w.-]++:([^\n\0]{1,128}?)[\"']? ?\| ?(?:sudo )?chpasswd"),
        (
            "stdin sudo gh",
            rf"(?:echo|printf) (?:-n )?{_VALUE} ?\|[^\n|]{{0,120}}?(?:-stdin|sudo -S|-token)",
        ),
        ("openssl", rf"(?: pass:| -k ){_VALUE}"),
        ("securestring", rf"ConvertTo-SecureString (?:-String )?{_VALUE}"),
        ("encrypt decrypt", r"(?i)(?:sym|aes)_(?:en|de)crypt\([^()\n]{1,80}, ?'([^'\n\0]{4,128})'"),
        ("identified", rf"(?i)identified (?:with \w++ )?by (?:password )?(?=[\"']|\S*\d){_VALUE}"),
        ("identified", r"USER \S{1,64} IDENTIFIED BY (?!PASSWORD|VALUES|RANDOM)(\w++)"),
        ("machine", rf"\blogin {_USER}\s++password {_VALUE}"),
        ("5432 6432", r"(?m)(?:^|\s)[\w.*-]++:[56]432:[\w*-]++:[\w.-]++:([^\s\0]++)"),
        ("nmcli", rf"\bnmcli{_LATER} (?:password|wifi-sec\.psk) {_VALUE}"),
        (
            "username enable",
            r"\b(?:username \S++(?: privilege \d++)?|enable) (?:password|secret) "
            r"(?:\d )?([^\s\0]++)(?! \w)",
        ),
        ("begin", r"""(?i)wifi\.begin\("[^"\n]{1,64}", ?"([^"\n\0]{3,128})"\)"""),
        ("tcp", r"\b\w{1,64}+:([^\s\0]{1,128})@tcp\("),
        (
            "auth httpbasicauth basicauth setbasicauth login "
            "networkcredential authenticate getconnection",
            r"""(?i)(?:auth ?= ?|auth|login|credential|authenticate|getconnection)"""
            r"""\((?:[^()\n,]{1,120}, ?)?"""
            r"""["'][^"'\n]{1,64}["'], ?["']([^"'\n\0]{3,128})["']\)""",
        ),
    )
]
_STAND_INS = ("password", "pass", "pwd", "passwd")
HINTS = frozenset[str]().union(*(words for words, _ in _PLACES))
# A password may hold any character, so the host is what follows the last @.
_IN_A_URL = re.compile(
    r"://([^\s:/\0\"']{0,64}:(?!\d{2,5}[/? ])"
    r"([^\s\0\"]{1,128}|[^\s\0\"/]{1,40}(?: [^\s\0\"/.]{1,40}){1,3}(?=@[\w.-]++[:/]))"
    r"|([\w-]{20,128}))@(?=[\w\[])"
)


def placed(passage: Passage) -> Iterator[Span]:
    text = passage.text
    if "://" in text and "@" in text:
        for url in _IN_A_URL.finditer(text):
            password = url[2] or url[3]
            if look_of(password) is not Look.POINTER and password.lower() not in _STAND_INS:
                yield url.span(1)
    if passage.vocabulary.isdisjoint(HINTS):
        return
    for words, pattern in _PLACES:
        if not words.isdisjoint(passage.vocabulary):
            for found in pattern.finditer(text):
                if found.lastindex and look_of(found[found.lastindex]) is not Look.POINTER:
                    yield found.span(found.lastindex)
