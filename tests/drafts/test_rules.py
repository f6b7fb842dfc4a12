import pytest

from sqa_prompts.documents import read_document
from sqa_prompts.experiments.drafts.drafting import is_rewording, rules_of
from sqa_prompts.forces import Lexicon


@pytest.fixture
def rules(tmp_path):
    def read(text):
        (tmp_path / "rules.md").write_text(text, "utf-8")
        return list(rules_of(read_document(tmp_path / "rules.md"), Lexicon.load()))

    return read


@pytest.mark.parametrize(
    ("sentence", "canard", "question", "opening"),
    [
        (
            "The oven shall be cleaned daily.",
            "oven should be",
            "Should the oven be cleaned daily?",
            "yes",
        ),
        (
            "Keep the lid shut.",
            "You should keep the lid shut.",
            "Should you keep the lid shut?",
            "yes",
        ),
        ("Never climb the fence.", "You should not climb the", "Can you climb the fence?", "no"),
        (
            "Before work starts, always check the hoses.",
            "starts, you should check the",
            "Before work starts, is it optional for you to check the hoses?",
            "no",
        ),
        (
            "Neue und alte Öfen müssen sauber sein.",
            "Öfen sollten",
            "Sollten neue und alte Öfen sauber sein?",
            "yes",
        ),
        ("Smoking is prohibited here.", "is discouraged", "Is smoking allowed here?", "no"),
        ("It is advisable to rest.", "is mandatory", "Is it mandatory to rest?", "no"),
        (
            "Fish shall not be sold until it is cold, as it spoils.",
            "should not",
            "Can fish be sold before it is cold?",
            "no",
        ),
        (
            "Det er påbudt å bruke hjelm.",
            "er anbefalt",
            "Er det bare anbefalt å bruke hjelm?",
            "no",
        ),
        ("Das Rauchen ist verboten.", "nicht empfohlen", "Ist das Rauchen erlaubt?", "no"),
        ("The oven MUST NOT be left open.", "SHOULD NOT be", "Can the oven be left open?", "no"),
        (
            "No guest shall enter the kitchen.",
            "No guest should",
            "Can any guest enter the kitchen?",
            "no",
        ),
        (
            "If it snows, drivers should fit chains.",
            "drivers must fit",
            "If it snows, must drivers fit chains?",
            "no",
        ),
        (
            "NASA is required to keep a log.",
            "is advised to",
            "Is it optional for NASA to keep a log?",
            "no",
        ),
        (
            "Visitors need not sign the book.",
            "Visitors must sign",
            "Must visitors sign the book?",
            "no",
        ),
        (
            "Kokken skal vaske ovnen hver dag.",
            "Kokken bør vaske",
            "Bør kokken vaske ovnen hver dag?",
            "yes",
        ),
        (
            "Gjester skal ikke gå inn på kjøkkenet.",
            "bør ikke gå",
            "Kan gjester gå inn på kjøkkenet?",
            "no",
        ),
        (
            "Ved snøfall bør sjåføren legge på kjetting.",
            "snøfall skal",
            "Ved snøfall: Må sjåføren legge på kjetting?",
            "no",
        ),
        (
            "Der Koch hat den Ofen täglich auszuwischen.",
            "hat nach Möglichkeit den",
            "Sollte der Koch den Ofen täglich auswischen?",
            "yes",
        ),
        (
            "Gäste dürfen die Küche nicht betreten.",
            "Gäste sollten die",
            "Dürfen Gäste die Küche betreten?",
            "no",
        ),
        (
            "Die Öfen sind täglich zu reinigen.",
            "sind nach Möglichkeit",
            "Sind die Öfen nur nach Möglichkeit täglich zu reinigen?",
            "no",
        ),
    ],
)
def test_a_rule_gives_a_canard_and_a_question(rules, sentence, canard, question, opening):
    [rule] = rules(sentence)
    assert rule.text == sentence and canard in rule.canard
    assert {each.question: each.opening for each in rule.questions}[question] == opening


@pytest.mark.parametrize(
    "sentence",
    [
        "The oven shall be cleaned daily unless it was idle.",
        "The oven may only be cleaned when it is cold.",
        "The oven shall be kept at not less than 60 degrees.",
        "The log shall hold:\n\n- the date;\n- the time.",
    ],
)
def test_no_yes_or_no_is_asked_where_it_would_not_be_the_whole_truth(rules, sentence):
    assert not any(each.opening for rule in rules(sentence) for each in rule.questions)


@pytest.mark.parametrize(
    "sentence",
    [
        "Pans should not be stacked as this could dent them.",
        "Cooks may wish to use a timer.",
        "Cooks need not weigh every loaf, but only the first.",
        "Der Verkauf kann ganz oder teilweise untersagt werden.",
    ],
)
def test_no_question_is_cut_off_or_turned_to_nonsense(rules, sentence):
    assert not [each.question for rule in rules(sentence) for each in rule.questions]


def test_notes_facts_and_sentences_that_lean_on_others_get_no_row(rules):
    text = "The oven is large. It shall be cleaned daily.\n\nNOTE The fan should be dusted too."
    assert [rule.text for rule in rules(text + "\n\nThe sink shall be kept dry.")] == [
        "The sink shall be kept dry."
    ]


@pytest.mark.parametrize(
    ("sentence", "question"),
    [
        (
            "Ovens shall be cleaned every 3 days by the cook.",
            "How often should ovens be cleaned by the cook?",
        ),
        ("Ovens shall be cleaned before each shift.", "When should ovens be cleaned?"),
        ("Knives should be kept in the drawer.", "Where must knives be kept?"),
        ("The log shall state:\n\n- the date;\n- the time.", "What should the log state?"),
        ("The cook shall keep a daily log.", None),
        ("The cook shall carry out a review.", None),
        ("Kokken skal i god tid før helgen bestille mel.", None),
        ("The cook shall name a deputy who calls every day.", None),
        ("Ovens shall not be cleaned before they are cold.", None),
        ("Ovnen skal vaskes hver dag.", "Hvor ofte bør ovnen vaskes?"),
        (
            "Der Koch hat den Ofen täglich zu reinigen.",
            "Wie oft sollte der Koch den Ofen reinigen?",
        ),
    ],
)
def test_an_open_question_asks_for_a_part_of_the_main_clause(rules, sentence, question):
    [rule] = rules(sentence)
    assert next((each.question for each in rule.questions if each.gap), None) == question


def test_a_models_rewording_may_not_give_the_answer_away(rules):
    [rule] = rules("The cook who is on duty in the kitchen shall clean the oven every week.")
    framed, lexicon = rule.questions[0], Lexicon.load()
    assert is_rewording("How often should the cook clean the oven?", framed, rule, lexicon)
    assert not is_rewording(
        "How often should the cook clean the oven a week?", framed, rule, lexicon
    )


@pytest.mark.parametrize(
    ("question", "stands"),
    [
        ("Must the cook clean the oven every 3 days?", True),
        ("Should the cook clean the oven every 3 days?", False),
        ("Must the cook not clean the oven every 3 days?", False),
        ("Must the cook clean the oven every 5 days?", False),
        ("Must the cook skip cleaning the oven every 3 days?", False),
        ("Must the cook clean?", False),
        ("Must the porter empty the bins every 3 days?", False),
        ("", False),
    ],
)
def test_a_models_rewording_must_keep_the_answer(rules, question, stands):
    [rule] = rules("The cook on duty should clean the inside of the oven every 3 days.")
    framed = next(each for each in rule.questions if each.question.startswith("Must"))
    assert is_rewording(question, framed, rule, Lexicon.load()) is stands
