import pytest

from memtend.text.sentences import split_sentences, tidy


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("it broke. we fixed it! why?", ["it broke.", "we fixed it!", "why?"]),
        ("Ask Dr. Lee, e.g. by post. Done.", ["Ask Dr. Lee, e.g. by post.", "Done."]),
        ("Pin v1.2.3 in app.toml. See no. 4.", ["Pin v1.2.3 in app.toml.", "See no. 4."]),
        ("Run `echo a. b` first. Then stop.", ["Run `echo a. b` first.", "Then stop."]),
        ('She said "no." We left.', ['She said "no."', "We left."]),
        ("Rules:\n- one\n2. two", ["Rules:", "one", "two"]),
        ("我喜欢喝绿茶。你呢？", ["我喜欢喝绿茶。", "你呢？"]),
        ("[PERSON_1] agreed.", ["[PERSON_1] agreed."]),
        (" \n", []),
    ],
)
def test_prose_is_split_where_a_reader_would(text, sentences):
    assert split_sentences(text) == sentences


def test_a_wrapped_line_is_one_sentence():
    first = "Invoices from the northern depots are always checked by hand before"
    assert split_sentences(f"{first}\nthey are paid.") == [f"{first} they are paid."]


@pytest.mark.parametrize(
    "block",
    [
        "```python\n# Never call this.\n```",
        "~~~\nNever call this.\n~~~",
        "| a | b |\n|---|---|",
        "2031-04-05 10:00:01 worker must restart",
        'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3',
        '{"note": "Always retry."}',
        "$ make all",
        "## Heading",
    ],
)
def test_code_tables_and_logs_are_not_prose(block):
    assert split_sentences(f"Before.\n{block}\nAfter.") == ["Before.", "After."]


@pytest.mark.parametrize("unit", [".", "`", "a", "* ", "e.g. ", "! "])
def test_a_huge_message_keeps_its_last_sentence(unit):
    assert split_sentences("x" + unit * 50_000 + "x\n\nThe end.")[-1] == "The end."


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("we ship on **Mondays**", "We ship on Mondays."),
        ("i think it's *fine*", "I think it's fine."),
        ("no refunds after a month", "No refunds after a month."),
        ("so far it holds", "So far it holds."),
        ("user_id is set in __init__.py", "user_id is set in __init__.py."),
        ("iOS ignores *.tmp and *.bak", "iOS ignores *.tmp and *.bak."),
        ("is it ready?", "Is it ready?"),
        ("我喜欢喝绿茶", "我喜欢喝绿茶。"),
        (" - ", ""),
    ],
)
def test_tidy_writes_a_sentence_down(said, written):
    assert tidy(said) == written
