import pytest

from memtend.text.passages import passages_behind

RULE = "Kilns are unloaded by two people."
NOTICE = f"To all studio staff. {RULE} Questions go to [PERSON_1] at the front desk before noon."
SIGNATURE = "Sent from the studio's shared tablet, so please excuse typos and do not reply to this."


def match(statement, one, other):
    return bool(set(passages_behind(statement, [one])) & set(passages_behind(statement, [other])))


@pytest.mark.parametrize(
    "pasted",
    [
        f"what do you make of this: {NOTICE}",
        f"> {NOTICE.upper()}\n\nPut that into Dutch, please.",
        NOTICE.replace(" ", "\n").replace("[PERSON_1]", "[PERSON_4]"),
        NOTICE.replace("Kilns", "Ｋｉｌｎｓ"),
    ],
)
def test_a_passage_is_recognised_however_it_is_pasted(pasted):
    assert match(RULE, NOTICE, pasted)


def test_it_is_recognised_behind_a_statement_in_another_language():
    assert match("Öfen werden zu zweit ausgeräumt.", NOTICE, f"fyi {NOTICE}")


def test_it_is_recognised_in_a_script_without_spaces():
    notice = "窑炉必须由两个人一起卸载，并且要先确认温度已经降下来。"
    assert match(notice, f"帮我看看：{notice}", f"{notice}这是真的吗？")
    assert not match("窑炉必须两个人一起卸载。", *["窑炉必须两个人一起卸载。"] * 2)


def test_a_short_sentence_may_well_be_two_peoples_own():
    assert not match(RULE, RULE, RULE)


def test_a_signature_that_they_share_does_not_make_a_copy():
    one = f"{RULE} That is how we do it here. {SIGNATURE}"
    other = f"Remember that kilns are always unloaded by two people, never one. {SIGNATURE}"
    assert not match(RULE, one, other)
