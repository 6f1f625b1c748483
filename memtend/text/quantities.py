"""Rewrites numbers so that equal amounts are spelt alike: "half an hour" and "30 min"."""

import re
from decimal import Decimal

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_VALUES = (
    {word: value for value, word in enumerate(_ONES.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {word: value for value, word in enumerate(_ORDINALS.split(), 3)}
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6}
_SCALES |= {"billion": 10**9}
_IDIOMS = {
    "half an hour": "30 minutes",
    "an hour": "1 hour",
    "a fortnight": "2 weeks",
    "every other": "every 2",
    "a dozen": "12",
    "a hundred": "100",
    "a thousand": "1000",
    "a million": "1000000",
    "a single": "1",
    "twice": "2 times",
    "thrice": "3 times",
    "noon": "12:00",
    "midday": "12:00",
    "midnight": "0:00",
}
# Spellings of a unit, the unit that it is counted in, and how many of those it makes.
_UNITS = (
    ("ms|milliseconds?", "s", "0.001"),
    ("s|secs?|seconds?", "s", "1"),
    ("mins?|minutes?", "s", "60"),
    ("h|hrs?|hours?", "s", "3600"),
    ("d|days?", "s", "86400"),
    ("wks?|weeks?", "s", "604800"),
    ("months?", "month", "1"),
    ("yrs?|years?", "month", "12"),
    ("%|percent|per cent", "%", "1"),
    ("(?-i:[kK]B|kb)|kilobytes?", "byte", "1e3"),
    ("(?-i:MB|mb)|megabytes?", "byte", "1e6"),
    ("(?-i:GB|gb)|gigabytes?", "byte", "1e9"),
    ("(?-i:TB|tb)|terabytes?", "byte", "1e12"),
    ("km|kilomet(?:er|re)s?", "km", "1"),
    ("miles?", "mile", "1"),
    ("kg|kilos?|kilograms?", "g", "1000"),
    ("grams?", "g", "1"),
    ("mg|milligrams?", "g", "0.001"),
    ("dollars?|usd", "usd", "1"),
    ("euros?|eur", "eur", "1"),
    ("gbp", "gbp", "1"),
)
_CURRENCIES = {"$": "usd", "€": "eur", "£": "gbp"}

_START = r"(?<![\w./:=`@-])"
_AMOUNT = r"(\d{1,15}(?:\.\d{1,9})?)"
_IDIOM = re.compile(rf"(?<!once )(?<!times )\b(?:{'|'.join(_IDIOMS)})\b", re.I | re.A)
_DIGIT = "|".join(_ONES.split()[1:10])
_SPELT = re.compile(
    rf"(?<!\bno ){_START}(?:({_TENS.replace(' ', '|')})[ -](?=(?:{_DIGIT})\b))?"
    rf"({'|'.join(_VALUES)})\b(?![- ](?:factor|party))",
    re.I | re.A,
)
_ONE_PERIOD = re.compile(r"\b(for|after|within|lasts?) a(?= (?:minute|day|week|month|year)\b)")
_GROUPED = re.compile(rf"{_START}[1-9]\d{{0,2}}(?:,\d{{3}})+\b")
_SCALED = re.compile(rf"{_START}{_AMOUNT} ?({'|'.join(_SCALES)})\b")
_ORDINAL = re.compile(rf"{_START}(\d+)(?:st|nd|rd|th)\b")
_DAYTIME = re.compile(r"(?<=\d) in the (?:(morning)|afternoon|evening)\b")
_CLOCK = re.compile(
    rf"{_START}(\d\d?)(?::(\d\d))?(?: ?([ap])(?:m\b|\.m\.)|(?(2)(?![:\w])| o'clock))", re.I
)
_PRICE = re.compile(rf"([$€£]){_AMOUNT}\b")
_MEASURE = re.compile(
    rf"{_START}{_AMOUNT}[ -]?(?:{'|'.join(f'({unit})' for unit, _, _ in _UNITS)})(?!\w)",
    re.I | re.A,
)
# Joins an amount to its unit, so that the two are one word.
UNIT_MARK = "§"


def respell_numbers(text: str) -> str:
    text = _ONE_PERIOD.sub(r"\1 1", text)
    text = _IDIOM.sub(lambda found: _IDIOMS[found[0].lower()], text)
    text = _SPELT.sub(
        lambda found: str(sum(_VALUES[word.lower()] for word in found.groups() if word)), text
    )
    if not any(map(str.isdigit, text)):
        return text
    text = _GROUPED.sub(lambda found: found[0].replace(",", ""), text)
    text = _SCALED.sub(lambda found: _times(found[1], _SCALES[found[2]]), text)
    text = _ORDINAL.sub(r"\1", text)
    text = _DAYTIME.sub(lambda found: "am" if found[1] else "pm", text)
    text = _CLOCK.sub(_time_of_day, text)
    text = _PRICE.sub(lambda found: f"{found[2]} {_CURRENCIES[found[1]]}", text)
    return _MEASURE.sub(_in_base_unit, text)


def _times(amount: str, factor: str | int) -> str:
    return f"{(Decimal(amount) * Decimal(factor)).normalize():f}"


def _time_of_day(found: re.Match[str]) -> str:
    hour = int(found[1])
    if found[3]:
        hour = hour % 12 + (12 if found[3].lower() == "p" else 0)
    return f"{hour}.{found[2] or '00'}{UNIT_MARK}clock"


def _in_base_unit(found: re.Match[str]) -> str:
    _, unit, factor = _UNITS[[bool(spelling) for spelling in found.groups()[1:]].index(True)]
    return f"{_times(found[1], factor)}{UNIT_MARK}{unit.replace('%', 'percent')}"
