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
    ],
)
def test_technical_text_is_untouched(text):
    assert shared.text(text) == text


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("Block the host 12.2.0.1.", "Block the host [IP_1]."),
        ("Call me on 4183920117.", "Call me on [PHONE_1]."),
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
