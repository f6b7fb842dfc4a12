import pytest

from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.quantities import read_quantities


def read(text, language="en"):
    return read_quantities(text, language_for(Lexicon.load(), language))


@pytest.mark.parametrize(
    ("language", "text", "same", "other"),
    [
        ("en", "twenty-four hours", "a day", "12 h"),
        ("en", "one hundred and ten kg", "110kg", "110 g"),
        ("en", "twice a year", "every six months", "annually"),
        ("en", "two and a half metres", "2500 mm", "2 m"),
        ("en", "1,500,000", "1.5 million", "1,500"),
        ("en", "365 days", "12 months", "11 months"),
        ("en", "100 m", "100 metres", "101 m"),
        ("en", "-20 °C", "minus twenty degrees", "20 °C"),
        ("en", "20 °C", "20 degrees Celsius", "20 °F"),
        ("en", "$2m", "2,000,000 dollars", "€2 million"),
        ("en", "1 1/2 inches", "1.5 inches", "1/2 inch"),
        ("en", "250 knots", "463 km/h", "250 mph"),
        ("no", "førtifem minutter", "tre kvarter", "en halvtime"),
        ("no", "1 500 liter", "1500 l", "1,5 ml"),
        ("de", "vierundzwanzig Stunden", "täglich", "zweiundvierzig Stunden"),
        ("de", "zweieinhalb Meter", "2,5 m", "25 m"),
    ],
)
def test_an_amount_is_the_same_however_it_is_written(language, text, same, other):
    [one], [two], [three] = (read(each, language) for each in (text, same, other))
    assert one.equals(two)
    assert not one.equals(three)


@pytest.mark.parametrize("text", ["see clause 7.3", "section 4", "form B-12", "as in (2)"])
def test_a_reference_is_no_amount(text):
    assert read(text) == ()


@pytest.mark.parametrize(
    ("language", "text", "value", "side"),
    [
        ("en", "shall not exceed 1,500 kg", 1500, "above"),
        ("en", "shall be not less than 1.5 m", 1.5, "above"),
        ("en", "a load of no more than 2 t", 2, "below"),
        ("en", "600 mm or more", 600, "above"),
        ("en", "a pH <= 7", 7, "below"),
        ("en", "at least every 6 months", 6, None),
        ("de", "darf nicht mehr als 1.500 kg wiegen", 1500, "above"),
        ("de", "unter -18 °C", -18, "below"),
        ("no", "høyst 1,500 tonn", 1.5, "below"),
    ],
)
def test_a_limit_has_its_languages_value_and_a_side(language, text, value, side):
    assert [(each.value, each.side) for each in read(text, language)] == [(value, side)]


@pytest.mark.parametrize("text", ["2-8 °C", "2 – 8 °C", "2°C-8°C", "2%-8%"])
def test_the_dash_of_a_range_is_no_minus(text):
    assert [each.value for each in read(text)] == [2, 8]


def test_each_amount_in_a_row_of_prices_is_money():
    found = read_quantities("Hotel | $165 | $245", language_for(Lexicon.load(), "en"))
    assert [(each.unit, each.words) for each in found] == [("money", "$165"), ("money", "$245")]
