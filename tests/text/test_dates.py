from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.text.dates import dated, resolve_dates
from memtend.text.days import calendar_day_in

WEDNESDAY = datetime(2023, 5, 24, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("said", "resolved"),
    [
        ("I swam yesterday.", "I swam on 2023-05-23."),
        ("Yesterday I swam.", "On 2023-05-23 I swam."),
        ("Yesterday was cold.", "2023-05-23 was cold."),
        ("Ill since yesterday.", "Ill since 2023-05-23."),
        ("I fly the day after tomorrow.", "I fly on 2023-05-26."),
        ("I fly tomorrow morning.", "I fly on the morning of 2023-05-25."),
        ("It snowed last night.", "It snowed on the night of 2023-05-23."),
        ("We met last Friday.", "We met on Friday 2023-05-19."),
        ("We met last Wednesday.", "We met on Wednesday 2023-05-17."),
        ("We meet this Saturday.", "We meet on Saturday 2023-05-27."),
        ("We meet next Monday.", "We meet on Monday 2023-05-29."),
        ("I quit last week.", "I quit the week before 2023-05-24."),
        ("I start next month.", "I start in June 2023."),
        ("I started last August.", "I started in August 2022."),
        ("I moved last year.", "I moved in 2022."),
        ("It broke 3 days ago.", "It broke on 2023-05-21."),
        ("It broke a few days ago.", "It broke a few days before 2023-05-24."),
        ("It broke two or three days ago.", "It broke two or three days before 2023-05-24."),
        ("I left six months ago.", "I left six months before 2023-05-24 (about November 2022)."),
        ("I left four years ago.", "I left four years before 2023-05-24 (about 2019)."),
    ],
)
def test_a_relative_date_counts_from_when_it_was_said(said, resolved):
    assert resolve_dates(said, WEDNESDAY) == resolved


@pytest.mark.parametrize(
    "text",
    [
        "It was my last year at school.",
        "Invoices close in the last week of March.",
        "Never deploy on Friday.",
        "This may take a while.",
        "The lesson is this Monday.",
        "Put today's date in the name.",
        "I read USA Today and play Yesterday on the piano.",
        'The song is called "see you tomorrow".',
        "Call `report yesterday`, date.today() or logs/today.txt.",
    ],
)
def test_words_that_name_no_certain_date_are_left_alone(text):
    assert resolve_dates(text, WEDNESDAY) == text


def test_without_a_time_nothing_is_guessed():
    assert resolve_dates("I swam yesterday.", None) == "I swam yesterday."


def test_the_turn_of_the_year_is_crossed():
    new_year = datetime(2024, 1, 1, tzinfo=UTC)
    assert resolve_dates("yesterday, last month", new_year) == "on 2023-12-31, in December 2023"


def test_a_day_before_the_calendar_begins_is_left_alone():
    assert resolve_dates("yesterday", datetime.min.replace(tzinfo=UTC)) == "yesterday"


PIECES = ["last", "this", "next", "thıs", "week", "fri", "May", "3", "days", "ago", "today", "."]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_resolving_twice_changes_nothing_more(text):
    once = resolve_dates(text, WEDNESDAY)
    assert resolve_dates(once, WEDNESDAY) == once


IN_MAY = datetime(2025, 5, 14, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("said", "day"),
    [
        ("I signed the lease a week ago today.", 7),
        ("I slipped on the stairs last Saturday.", 10),
        ("Ayer adopté un perro.", 13),
        ("Hace tres días vendí el coche.", 11),
        ("Vorgestern war ich beim Arzt.", 12),
        ("Letzten Sonntag war ich in Kiel.", 11),
        ("Il y a cinq jours, j'ai déménagé.", 9),
        ("Je passe le permis lundi prochain.", 19),
        ("Fui ao médico na sexta passada.", 9),
        ("Há dois dias torci o pé.", 12),
        ("В прошлую среду я был на свадьбе.", 7),
        ("上周二我去了杭州。", 6),
        ("三天前我辞职了。", 11),
        ("一昨日、猫を飼い始めました。", 12),
    ],
)
def test_a_day_is_found_in_each_language(said, day):
    text, found = dated(said, IN_MAY)
    assert found == date(2025, 5, day)
    assert str(found) in text


@pytest.mark.parametrize(
    "said",
    [
        "Corro por la mañana.",
        "Ich wohne hier mit meiner Schwester.",
        "Ich laufe jeden Morgen.",
        "I use the Hoy library.",
    ],
)
def test_a_word_that_only_looks_like_a_day_is_left(said):
    assert dated(said, IN_MAY) == (said, None)


def test_a_vague_time_is_no_day():
    assert dated("我上个月搬家了。", IN_MAY) == ("我上个月 (2025-04)搬家了。", None)
    assert dated("I moved two weeks ago.", IN_MAY).day is None


def test_days_count_from_the_speakers_own():
    in_tokyo = datetime.fromisoformat("2025-05-14T06:00+09:00")
    assert dated("I fell yesterday.", in_tokyo).day == date(2025, 5, 13)


@pytest.mark.parametrize(
    ("said", "day"),
    [
        ("The dentist is on 3 June.", date(2025, 6, 3)),
        ("6月3日に行きます。", date(2025, 6, 3)),
        ("Me casé el 2 de mayo de 2021.", date(2021, 5, 2)),
        ("I ran it on October 27th.", None),
        ("I may 3 times a week.", None),
    ],
)
def test_a_written_date_is_taken_if_its_year_is_plain(said, day):
    assert calendar_day_in(said, IN_MAY.date()) == day
