"""What only looks private. Once stored, a wrong placeholder is there for good."""

import pytest

from memtend.privacy.redactor import Redactor
from memtend.schemas.policy import Privacy, Redaction

shared = Redactor(Privacy.SHARED, Redaction(), b"key")


@pytest.mark.parametrize(
    "text",
    [
        "We are on 12.2.0.1 and the vendor supports only 19.3.0.0.",
        "The bug appeared in 10.4.2.1.",
        "The table has 4183920117 rows.",
        "We call the API 1500000 times a day.",
        "The graphics card has 17179869184 bytes of memory.",
        "The call returned 502 503 504 in that order.",
        "ETA is EOD, cc SRE and QA.",
        "Slow geo lookups are the bottleneck.",
        "Tell Alertmanager to mute it. Handoff is at noon.",
        "See src/maria/handlers/admin.py and /opt/ada/bin.",
        "e.target and os.getcwd are fine",
        "Die Warteschlange läuft voll, weil der Speicher knapp ist.",
        "Der Bäcker und der Müller sind Berufe im Testdatensatz.",
        "Report the Pearson correlation, a Kaplan Meier curve and Cohen's d.",
        "La prueba de Mann Whitney dio un valor bajo.",
        "The 2FA rollout reached 4312 of 5120 accounts.",
        "The sheet id is 1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms.",
        "La clave foránea apunta a clientes_2024.",
        "The function calls Amazon Polly.",
        "We have 3 Google Drive folders.",
        "On a timeout, return to Quillon 400 errors.",
        "Zorbix answering messages is the slow part.",
        "The demo tune is sung by Zorbix servers.",
        "Login fails with AADSTS50126, so authenticate with IMDSv2.",
        "The admin API runs on Standard_D4s_v5, and its root disk is nvme0n1p2.",
        "The first pass uses Word2Vec.",
        "The encrypted volume is vol-0a1b2c3d4e5f67890.",
        "The API key for Project42 was revoked.",
        "The password field loses focus in Material3.",
        "A short password invites bruteforce attacks.",
        "private final PasswordEncoder passwordEncoder;",
        "def login(user: str, password: SecretStr) -> Token:",
        "DB_PASSWORD=${DB_PASSWORD:?required}",
        "eos_token: endoftext",
        "La clave de partición es fecha.",
        "The token call failed (01HWX3K9Q2M8ZT7B5N4C6D1E0F).",
        "The bundle is main.8f3aB92kLq0ZxT7mWc4Rv1Ny.js now.",
        "Use Sheet2!$B$4 in the formula.",
        "The alarm fires when the backlog exceeds 2500.",
        "The SMS gateway sent 18234 yesterday.",
        "OTP latency is 1850.",
        "Timeouts of 250 500 1000 were tried.",
        "The mobile build 2024031801 is out.",
        "The text column of that table holds 16777215 at most.",
        "The contact form returns 20240318.",
        "Multicast goes to 224.0.0.251.",
        "Step 2 Main Loop reads the input.",
        "Builds run in /home/gitlab-runner/builds when @dependabot opens them.",
        "Timoreni is deprecated.",
        "Compare Redis and Timoreni.",
        "I am Dockerizing it now.",
        "担当はバックエンドチームです。",
    ],
)
def test_technical_text_is_untouched(text):
    assert shared.text(text) == text


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("Block the host 12.2.0.1.", "Block the host [IP_1]."),
        ("Call me on 4183920117.", "Call me on [PHONE_1]."),
        ("Call 250 500 1000 after six.", "Call [PHONE_1] after six."),
        ("Call me on 91234567.", "Call me on [PHONE_1]."),
        ("Timoreni is late.", "[PERSON_1] is late."),
        ("We use Redis and Timoreni is its owner.", "We use Redis and [PERSON_1] is its owner."),
        ("The password is QX50126.", "The password is [SECRET_1]."),
        ("The alarm is 2580.", "The alarm is [SECRET_1]."),
        ("My phone, if needed, is 91234567.", "My phone, if needed, is [PHONE_1]."),
        ("Mrs Pearson called.", "Mrs [PERSON_1] called."),
        ("Der Termin mit Katrin fällt aus.", "Der Termin mit [PERSON_1] fällt aus."),
        ("Ich wohne in der Goethestraße 5.", "Ich wohne in der [ADDRESS_1]."),
        ("Remove t.vasquez from the group.", "Remove [USER_1] from the group."),
        ("It is for my niece Poppy.", "It is for my niece [PERSON_1]."),
        ("联系人：陈晓明", "联系人：[PERSON_1]"),
        ("Позвони Светлане Кузнецовой.", "Позвони [PERSON_1]."),
    ],
)
def test_the_private_twin_of_such_text_still_goes(text, redacted):
    assert shared.text(text) == redacted
