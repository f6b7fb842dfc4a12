import pytest

USUAL = {"shall": "obligation", "should": "recommendation"}


@pytest.mark.parametrize(
    ("text", "meanings"),
    [
        (
            'Here "shall" marks a requirement, '
            'and "should" marks what is not required but advised.',
            USUAL,
        ),
        ("- “shall” indicates a requirement;\n- “should” indicates a recommendation.", USUAL),
        (
            "### 3.1 shall\n\nverbal form for requirements\n\n### 3.2 should\n\n"
            "verbal form for what is recommended",
            USUAL,
        ),
        ("| Word | Meaning |\n|---|---|\n| Shall | Mandatory |\n| Should | Preferred |", USUAL),
        ('Duties that are mandatory are denoted by the word "will".', {"will": "obligation"}),
        (
            '"Should" is to be treated as mandatory. "Will" states a fact.',
            {"should": "obligation", "will": None},
        ),
        (
            '"Shall" and "must" both denote a requirement.',
            {"shall": "obligation", "must": "obligation"},
        ),
        (
            "«Skal» angir et krav, og «bør» angir en anbefaling.",
            {"skal": "obligation", "bør": "recommendation"},
        ),
        ("„Soll“ bezeichnet eine verbindliche Anforderung.", {"soll": "obligation"}),
        ("| Level | Book |\n|---|---|\n| SHOULD | Site Requirements |", {}),
        ('The file states "should" where a part is recommended.', {}),
        ("Should the pump trip, a restart is required.", {}),
    ],
)
def test_a_documents_own_meanings(read, text, meanings):
    document = read("md", f"{text}\n\n## Gates\n\nGates are shut at night.")
    assert document.meanings == meanings
    assert {term.lower() for term in document.vocabulary} == set(meanings)


def test_vocabulary_is_in_the_documents_words(read):
    document = read("txt", '"Shall" marks a requirement, and "may" marks a permission.')
    assert document.vocabulary == {"Shall": "marks a requirement", "may": "marks a permission"}


@pytest.mark.parametrize(
    ("text", "capitals_only"),
    [
        ('The words "MUST" and "MAY" are as in RFC 2119.\n\nA node MUST reply.', False),
        ('"MUST" and "MAY" are as in RFC 2119 and RFC 8174.', True),
        ('"MUST" has this meaning when, and only when, it appears in all capitals.', True),
        ('We use "MUST" and "MAY". In lower case, these words have their ordinary meaning.', True),
        ("The words that state a requirement are capitalized.", True),
        ("Only words in capitals are binding.", True),
        ("«SKAL» og «BØR» er bindende bare når de står med store bokstaver.", True),
        ('"MUST" and "MAY" bind whether or not they are in capitals.', False),
        ('"MUST" and "MAY" are in capitals only for emphasis.', False),
        ('"MUST" and "MAY" are often capitalized.', False),
        ("Names MUST be in upper case only, and MUST be short.", False),
        ("Capitalised terms shall have only the meanings in clause 1.", False),
        ('"MUST" is as in RFC 2119.\n\nA node MUST reply. It must not sleep.', False),
        ("MUST and MAY bind only in capitals.\n\nA node should reply.", True),
        ("A node SHALL reply. It may be slow.\n\n" * 6, False),
        ("A node shall reply. It MUST NOT sleep.\n\n" * 6, False),
        ("THE SELLER SHALL NOT BE LIABLE.\n\n" * 6 + "The buyer shall pay.", False),
    ],
)
def test_capitals_only(read, text, capitals_only):
    assert read("txt", text).capitals_only is capitals_only


def test_abbreviations(read):
    document = read(
        "md",
        """
        ## Abbreviations

        | Short | Long |
        |---|---|
        | PTW | permit to work |

        LEL: lower explosive limit

        ## Rules

        Shut the emergency shutdown valve (ESV) and call the OIM (offshore installation manager).
        The supplier (ACME) is told.
        """,
    )
    assert document.abbreviations == {
        "PTW": "permit to work",
        "LEL": "lower explosive limit",
        "ESV": "emergency shutdown valve",
        "OIM": "offshore installation manager",
    }
