"""One statement at a time: what goes and what stays. All values are invented."""

import pytest

from memtend.privacy.redactor import Redactor
from memtend.schemas.policy import Privacy, Redaction

shared = Redactor(Privacy.SHARED, Redaction(), b"key")
personal = Redactor(Privacy.PERSONAL, Redaction(), b"key")

# Joined here, so that secret scanners do not take this file for a leak.
KEY = "sk-" + "proj-Zq81LmX0aa93KdPe7Yt2"
PEM = "-----BEGIN RSA PRIVATE " + "KEY-----\nMIIEowIBAAKCAQEAx7Gq2Lw9\nq0Zr8Yt1=="

AT_EVERY_LEVEL = [
    (f"密钥{KEY}请保密", "密钥[SECRET_1]请保密"),
    ("use ghp" + "_a1B2c3D4e5F6g7H8i9J0k1L2 for CI", "use [SECRET_1] for CI"),
    ("AKIA" + "Q3EGUXAMPLE7TEST", "[SECRET_1]"),
    (f"{PEM}\n-----END RSA PRIVATE KEY-----\nthen deploy", "[SECRET_1]\nthen deploy"),
    (f"{PEM}\nand it was cut off", "[SECRET_1]\nand it was cut off"),
    ("postgres://app:p@ss9@db.example.com/x", "postgres://[SECRET_1]@db.example.com/x"),
    ("Authorization: Bearer 9f8e7d6c5b4a", "Authorization: Bearer [SECRET_1]"),
    ("PGPASSWORD=marmalade psql", "PGPASSWORD=[SECRET_1] psql"),
    ('dbPassword: "two words"', 'dbPassword: "[SECRET_1]"'),
    ("the password for staging is Heron!77 now", "the password for staging is [SECRET_1] now"),
    ("my password is marmalade.", "my password is [SECRET_1]."),
    ("run it with --password marmalade", "run it with --password [SECRET_1]"),
    ("mysql -u root -pHeron77 shop", "mysql -u root -p[SECRET_1] shop"),
    ("the wifi password's Otter-Lamp-42", "the wifi password's [SECRET_1]"),
    ("X-Api-Key: live_9f8e7d6c5b", "X-Api-Key: [SECRET_1]"),
    ("METRICS_KEY=0f1e2d3c4b5a69788796a5b4", "METRICS_KEY=[SECRET_1]"),
    ("the PIN is 4821", "the PIN is [SECRET_1]"),
    ("paste wJ8rXUt2nFEmI9K7MdENg3bPxRf4CY in", "paste [SECRET_1] in"),
    (f'{{"log": "start\\n{KEY}', '{"log": "start\\n[SECRET_1]'),
    ("2026 4111 1111 1111 1111", "2026 [CARD_1]"),
    ("4111-1111-1111-1111 12 28", "[CARD_1] 12 28"),
    ("amex 3782 822463 10005", "amex [CARD_1]"),
    ("pay GB82 WEST 1234 5698 7654 32 from now", "pay [ACCOUNT_1] from now"),
    ("it is 536-90-4399", "it is [GOV_ID_1]"),
    ("DNI 12345678Z", "DNI [GOV_ID_1]"),
    ("passport number: X4820193", "passport number: [GOV_ID_1]"),
    ("邮箱是li.na+x@example.co.uk。", "邮箱是[EMAIL_1]。"),
    ("zed [at] example [dot] org", "[EMAIL_1]"),
    ("try +44 20 7946 0958 or (415) 555-0132", "try [PHONE_1] or [PHONE_2]"),
    ("it's 06 12 34 56 78", "it's [PHONE_1]"),
    ("call me on 5550 1234", "call me on [PHONE_1]"),
    ("from 203.0.113.9 and 2001:db8::8a2e:370", "from [IP_1] and [IP_2]"),
    ("Send it to 14 Larkspur Road, Flat 2, Leeds LS6 2AB today", "Send it to [ADDRESS_1] today"),
    ("im at 220 w birch st tonight", "im at [ADDRESS_1] tonight"),
    ("Lindenstraße 12, 10969 Berlin", "[ADDRESS_1]"),
    ("go to 8 rue des Lilas, 75019 Paris", "go to [ADDRESS_1]"),
    ("It is Calle de Alcalá 41.", "It is [ADDRESS_1]."),
    ("She lives at Vinohradská 112 now", "She lives at [ADDRESS_1] now"),
    ("write to P.O. Box 7712", "write to [ADDRESS_1]"),
    ("地址：海淀区学院路30号", "地址：[ADDRESS_1]"),
]

IN_SHARED_CORPORA = [
    ("my name is tavoriel and I need help", "my name is [PERSON_1] and I need help"),
    ("Zenzele Maqhubu broke the build", "[PERSON_1] broke the build"),
    ("ask oluwatobi about it", "ask [PERSON_1] about it"),
    ("the numbers came from eseosa last week", "the numbers came from [PERSON_1] last week"),
    ("MARIA KOWALSKI, seat 12A", "[PERSON_1], seat 12A"),
    ("John is out", "[PERSON_1] is out"),
    ("Thanks, Ilvane!", "Thanks, [PERSON_1]!"),
    ("that was maria kowalski", "that was [PERSON_1]"),
    ("Dr. Jenkins will see you", "Dr. [PERSON_1] will see you"),
    ("Ludwig van der Meer's desk", "[PERSON_1]'s desk"),
    ("Sean O'Brien and J. Okafor agreed", "[PERSON_1] and [PERSON_2] agreed"),
    ("Leave that to Grace.", "Leave that to [PERSON_1]."),
    ("我叫王小明，王小明是我", "我叫[PERSON_1]，[PERSON_1]是我"),
    ("cc @tkorhonen", "cc @[USER_1]"),
    ("see /home/tkorhonen/app.log", "see /home/[USER_1]/app.log"),
    (r"C:\Users\nkoh\Desktop", r"C:\Users\[USER_1]\Desktop"),
    ("my user ID is zq_4471.", "my user ID is [USER_1]."),
    ("I was born on 3 March 1988", "I was born on [BIRTH_DATE_1]"),
]

KEPT = [
    "1700000000000",
    "8000 8080 8888 9999",
    "upgrade to 2.14.3, or version 10.2.1.4",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "id 123e4567-e89b-12d3-a456-426614174000",
    "4111 1111 1111 1112 fails its checksum",
    "on 2026-03-02 09:14:00 it cost 1,299.00",
    "bind 127.0.0.1 or 0.0.0.0 in 10.0.0.0/16",
    "git@github.com:acme/shop.git and logo@2x.png",
    "password = os.environ['DB_PASSWORD']",
    "API_KEY=${API_KEY}",
    "The password is stored in the vault, and the token is refreshed hourly.",
    "max_tokens=4096 and the primary key is order_id",
    "Jenkins builds it, Kafka carries it and Django serves it.",
    "Vitess is slow, so move to pgbouncer first.",
    "Ask Claude to rerun Celery.",
    "We fly from Austin to Charlotte in April.",
    "Mark the ticket as done. Will it bill the customer?",
    "Deploy with Zorbix on the Quillon Vantry cluster.",
    "It is a 5 minute drive, and 3 ways lead there.",
    "@dataclass\nclass Row: ...",
    "/home/runner/work/shop",
    "Die Datenbank wird jeden Montag gesichert.",
    "[PERSON_1] wrote to [EMAIL_2].",
]


@pytest.mark.parametrize(("text", "redacted"), AT_EVERY_LEVEL)
def test_secrets_numbers_and_contact_details_go_at_every_level(text, redacted):
    assert shared.text(text) == redacted
    assert personal.text(text) == redacted


@pytest.mark.parametrize(("text", "redacted"), IN_SHARED_CORPORA)
def test_names_usernames_and_birth_dates_go_only_in_shared_corpora(text, redacted):
    assert shared.text(text) == redacted
    assert personal.text(text) == text


@pytest.mark.parametrize("text", KEPT)
def test_look_alikes_are_kept(text):
    assert shared.text(text) == text


def test_an_allowed_value_stays_but_does_not_shield_an_email():
    redactor = Redactor(Privacy.SHARED, Redaction(allow=("maria", "help@example.com")), b"key")
    text = "Maria reads help@example.com, not maria@example.com"
    assert redactor.text(text) == "Maria reads help@example.com, not [EMAIL_1]"


@pytest.mark.parametrize(("label", "kind"), [("badge no.", "BADGE_NO"), ("工号", "CUSTOM")])
def test_a_users_pattern_gets_a_valid_placeholder(label, kind):
    redactor = Redactor(Privacy.PERSONAL, Redaction(patterns={label: r"(?:B-\d+)?"}), b"key")
    assert redactor.text("B-17 and B-18, B-17") == f"[{kind}_1] and [{kind}_2], [{kind}_1]"


def test_a_greedy_pattern_leaves_placeholders_alone():
    redactor = Redactor(Privacy.SHARED, Redaction(patterns={"all": r"\S+"}), b"key")
    assert redactor.text("[EMAIL_1] x") == "[EMAIL_1] [ALL_1]"
