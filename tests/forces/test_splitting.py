"""Sentences, clause numbers and lists."""

import pytest

from sqa_prompts.forces import read_forces, read_sentences
from sqa_prompts.forces.sentences import LONGEST


@pytest.mark.parametrize(
    "sentences",
    [
        ["Use 2.5 mm wire, e.g. Type B.", "See Fig. 3 and No. 4.", "Ask Dr. Roe or J. Doe."],
        ["See Annex A.", "Drivers shall sign.", "Keep it at 4 °C.", "Samples may be frozen."],
        ["Bring pens, paper etc.", "The rest is supplied.", "Why?", 'He said "Stop."', "Go!"],
        ["Die Frist endet am 3. Mai.", "Es gilt z. B. Abs. 2 Nr. 1.", "Der 2. Satz entfällt."],
        ["Fristen er 1. Mai, jf. § 4.", "Bruk f.eks. Gore-Tex.", "Se bokstav h.", "Vakta ringer."],
        ["Staff shall: 1. Stop the belt. 2. Lock it.", "Visitors wait."],
        ["Staff shall sign in.", "Guests may use a 3 in. Allen key.", "Visitors wait."],
        ["2.5 mm is enough."],
        ["E. coli can cause illness."],
        ["12."],
    ],
)
def test_a_paragraph_is_split(sentences):
    assert [sentence.text for sentence in read_sentences(" ".join(sentences))] == sentences


@pytest.mark.parametrize(
    "label",
    ["7.3", "A.2.1", "4.", "a)", "(iv)", "(c)(2)", "11(c)", "§ 12", "3-4", "[REQ-12]", "REQ-12:"],
)
def test_a_clause_number_is_taken_off(label):
    (sentence,) = read_sentences(f"{label} Dogs shall be leashed.")
    assert (sentence.label, sentence.text) == (label, "Dogs shall be leashed.")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_wrapped_lines_are_joined(newline):
    lines = [
        "Kennels",
        "",
        "No dog that has been refused a licence by the",
        "Council, or that is listed under the terms of clause",
        "7.3. shall be boarded.",
        "",
        "8.1 Cats may be boarded.",
    ]
    read = [(s.label, s.forces) for s in read_sentences(newline.join(lines))]
    assert read == [(None, ()), (None, ("prohibition",)), ("8.1", ("permission",))]


def forces_by_line(text):
    return [" ".join(sentence.forces) for sentence in read_sentences(text)]


@pytest.mark.parametrize(
    "markers", [("-", "-"), ("•", "•"), ("a)", "b)"), ("(i)", "(ii)"), ("1.", "2."), ("", "")]
)
def test_items_inherit_and_the_next_paragraph_does_not(markers):
    text = "Guests shall not:\n{} remove the fence;\n{} feed the goats.\n\nThe farm is old."
    assert forces_by_line(text.format(*markers)) == ["prohibition"] * 3 + [""]
    assert read_forces(text.format(*markers)) == ["prohibition"]


def test_nested_items_with_negations_and_modals_of_their_own():
    text = (
        "Keepers should\n(a) check the water\n(b) not overfeed\n(c) record the following:\n"
        "    (i) weight\n    (ii) feed that may be mouldy\n(d) the gate must be locked\n(e) sweep"
    )
    should, read = "recommendation", read_sentences(text)
    expected = [should, should, "discouragement", should, should, should, "obligation", should]
    assert forces_by_line(text) == expected
    assert (read[4].lead_in, read[7].lead_in) == (read[3], read[0])


def test_i_after_h_is_a_letter():
    read = read_sentences("Keepers shall:\n(g) rake;\n(h) sweep;\n(i) mop.")
    assert read[3].lead_in is read[0]


@pytest.mark.parametrize(
    ("text", "forces"),
    [
        ("The following are banned.\n- Knives\n- Glass", ["prohibition"] * 3),
        ("Keepers shall wash.\n- The tap is outside.", ["obligation", ""]),
        ("Play shall stop if:\n1. it hails; or\n2. it is dark.", ["obligation", "", ""]),
        ("Keepers shall, where possible:\n- rake", ["obligation"] * 2),
        ("Any fuel may be used. These include:\n- oak", ["permission"] * 3),
        ("Keepers shall:\n# History\n- built in 1900", ["obligation", "", ""]),
        ("Der Halter hat\n1. den Stall zu fegen und\n2. Mängel zu melden.", ["obligation"] * 3),
        ("Fässer dürfen\n1. im Flur oder\n2. im Hof\n\nnicht stehen.", ["prohibition"] * 3 + [""]),
        ("Røkteren bør:\n- telle lus\n- ikke fôre", ["recommendation"] * 2 + ["discouragement"]),
    ],
)
def test_what_a_list_takes_from_its_lead_in(text, forces):
    assert forces_by_line(text) == forces


def test_an_endless_sentence_is_read_in_pieces():
    read = read_sentences("one thing after another; " * 400 + "and dogs shall not swim")
    assert max(len(sentence.text) for sentence in read) <= LONGEST
    assert read[-1].forces == ("prohibition",)


@pytest.mark.parametrize(
    ("text", "label", "force"),
    [
        ("67 No keeper shall feed the seals.", "67", "prohibition"),
        ("12 Ingen skal mate selene.", "12", "prohibition"),
        ("3 Personen müssen anwesend sein.", None, "obligation"),
        ("Valves shall meet Spec. 6A in full.", None, "obligation"),
    ],
)
def test_a_bare_number_is_a_label_only_before_a_word_that_opens_a_sentence(text, label, force):
    assert [(s.label, s.forces) for s in read_sentences(text)] == [(label, (force,))]
