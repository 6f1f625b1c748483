"""A finished memory that seems to hold a credential is refused, however it arrives."""

import pytest

from memtend.privacy import redactor
from memtend.privacy.second_check import seems_to_hold_a_credential
from tests.support.endpoint import propose_every_note
from tests.support.product import chat

FACT = "Releases ship on Tuesdays."
# The value is too far from the word for the redactor.
VALUE = "zq7marlowe"
MISSED = f"The password {'that the night shift has long had and ' * 5}that we all share, {VALUE}."


@pytest.mark.parametrize(
    "text",
    [
        MISSED,
        "The team logs in to the wiki with otter2031.",
        "The password for the build box is pineapple.",
        "The passphrase is velvet anchor mosaic.",
        'Das Passwort ist "Sonnenblume".',
        "пароль от админки ёжик2024",
        "The deploy token, 9d1e6f0a2b7c48e3a5f4, never expires.",
        "The door code is ４８２１.",
        "Staging is at redis://:swordfish@cache.",
        "Everyone types Tr0ub4dor&3.",
    ],
)
def test_it_needs_no_help_from_the_redactor(text):
    assert seems_to_hold_a_credential(text)


@pytest.mark.parametrize(
    "text",
    [
        "The staging password is [SECRET_1].",
        "Passwords are hashed with argon2id and kept in 1Password.",
        "The password is wrong after each restore.",
        "The signing key was rotated in commit 9fceb02d0ae598e95dc970b7.",
        "A PIN is locked for 1800 seconds.",
        "Connect to postgres://app:${PASSWORD}@db.",
    ],
)
def test_it_lets_through_what_only_speaks_of_credentials(text):
    assert not seems_to_hold_a_credential(text)


def test_a_person_cannot_add_or_edit_one_in(memtend):
    memtend.load([FACT])
    for arguments in (
        ("add", MISSED, "--corpus", "team"),
        ("edit", memtend.id_of(FACT), "--text", MISSED),
    ):
        refusal = memtend("memory", *arguments, expect=3).err
        assert "seems to hold a password" in " ".join(refusal.split())
        assert VALUE not in refusal
    assert memtend.files_holding(VALUE) == []


def test_an_import_leaves_it_out_and_says_so(memtend):
    result = memtend.load([FACT, MISSED]).json
    assert (result["refusals"], result["reading"]["unchanged"]) == ({"private_text": 1}, 0)
    assert memtend.texts() == [FACT]


def test_the_owner_can_allow_a_value(memtend):
    memtend.configure(f'[redaction]\nallow = ["{VALUE}"]')
    memtend.load([MISSED])
    assert memtend.texts() == [MISSED]


def test_a_run_does_not_learn_it(pipeline, model):
    model.script["curate"] = lambda request: propose_every_note(request, text=MISSED)
    result = pipeline.run([chat("c1", "We never park the zeppelin outside, because it rusts.")])
    assert result.json["refusals"] == {"private_text": 1}
    assert pipeline.texts() == []


def test_verify_finds_one_that_is_already_stored(pipeline, monkeypatch):
    with monkeypatch.context() as before_the_check:
        before_the_check.setattr(redactor, "seems_to_hold_a_credential", lambda text: False)
        pipeline.load([MISSED])
    checks = pipeline("verify", "--json", expect=4).json["checks"]
    assert [c["name"] for c in checks if not c["passed"]] == [
        "no memory seems to hold a credential"
    ]
