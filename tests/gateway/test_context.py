import json
import random

import pytest

from sqa_prompts.gateway.context import find_context, read_pattern

Q, A, B = "Should I sign in?", "Visitors shall sign in.", "Staff may park here."
BOTH, LINE = f"{A}\n\n{B}", "-" * 12
SOURCES = f'<source id="1" name="a.pdf">{A}</source>\n<source id="2">{B}</source>'
WEBUI = f'You must cite a <source> tag, like <source id="1">.\n<context>\n{SOURCES}\n</context>'
CHAIN = "Use these pieces of context to answer it. You must be brief."


def system(text):
    return {"role": "system", "content": text}


def user(text):
    return {"role": "user", "content": text}


def tool(content):
    return [{"role": "assistant", "content": None}, {"role": "tool", "content": content}]


FORMS = {
    "Open WebUI": [user(f"{WEBUI}\n\n{Q}")],
    "in the system message": [system(WEBUI), user("Hello"), {"role": "assistant"}, user(Q)],
    "with its query tag": [user(f"{WEBUI}\n<user_query>\n{Q}\n</user_query>\n{Q}")],
    "with ids as elements": [
        user(
            f"<context><source><source_id>1</source_id>"
            f"<source_context>{BOTH}</source_context></source></context>{Q}"
        )
    ],
    "in parts": [user([{"type": "image_url"}, {"type": "text", "text": f"{WEBUI}\n{Q}"}])],
    "sources alone": [user(f"{SOURCES}\n{Q}")],
    "a context alone": [
        system(f"You must use <context> tags.\n<context>{BOTH}</context>"),
        user(Q),
    ],
    "the question first": [user(f"{Q}\n<context>{BOTH}</context>\nBe brief.")],
    "RetrievalQA": [system(f"{CHAIN}\n{LINE}\n{BOTH}"), user(Q)],
    "the question last": [user(f"{CHAIN}\n\n{BOTH}\n\nQuestion: {Q}\nHelpful Answer:")],
    "no answer label": [user(f"{CHAIN}\n\n{BOTH}\n\nQuestion: {Q}")],
    "rag-prompt": [user(f"{CHAIN}\nQuestion: {Q} \nContext: {BOTH} \nAnswer:")],
    "a label": [system(f"Use the given context to answer. Be brief. Context: {BOTH}"), user(Q)],
    "an agent": [system(f"Use the following context in your response:\n\n{BOTH}"), user(Q)],
    "with sources": [
        user(
            "Read the extracted parts of a long document.\nQUESTION: An example?\n====\nContent: "
            f"Cats must purr.\n====\nFINAL ANSWER: Yes.\n\nQUESTION: {Q}\n====\n"
            f"Content: {BOTH}\n====\nFINAL ANSWER:"
        )
    ],
    "a query engine": [
        system("You must be an expert."),
        user(f"Context information is below.\n{LINE}\n{BOTH}\n{LINE}\nGo.\nQuery: {Q}\nAnswer: "),
    ],
    "a chat engine": [
        system(f"Use the context information below.\n{LINE}\n{BOTH}\n{LINE}\n"),
        user(Q),
    ],
    "a tool's text": [user(Q), *tool(f"Content: {BOTH}")],
    "a tool's JSON": [
        user(Q),
        *tool(json.dumps({"hits": [{"text": A, "id": "a1"}, json.dumps([B])]})),
    ],
    "empty sources and a tool": [
        user(f'<context><source id="1"></source></context>{Q}'),
        *tool(BOTH),
    ],
    "a printed list": [user(Q), *tool(str([BOTH]))],
    "a follow-up": [user("Old?"), *tool("Cats must purr."), user("Rules?"), *tool(BOTH), user(Q)],
}


@pytest.mark.parametrize("form", FORMS)
def test_the_context_is_found_without_the_instructions(form):
    context = find_context(FORMS[form])
    assert (context.question, "\n\n".join(context.passages)) == (Q, BOTH)
    assert not context.is_for_a_program


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"\[doc\](.*?)\[/doc\]", f"[doc]{A}[/doc] [doc]{B}[/doc] {Q}"),
        (r"Q: (?P<question>.*?)\nR: (?P<context>.*)\nEnd", f"Q: {Q}\nR: {BOTH}\nEnd. Really?"),
        (r"(?<=Rules:).*(?=\n)", f"Rules: {BOTH}\n{Q}"),
    ],
)
def test_the_operators_pattern(pattern, text):
    context = find_context([user(text)], read_pattern(pattern))
    assert (context.question, "\n\n".join(context.passages)) == (Q, BOTH)
    assert find_context([user(text)]) is None


def test_a_slow_pattern_is_stopped():
    with pytest.raises(TimeoutError):
        find_context([user("a" * 60)], read_pattern(r"(a|aa)+\1\d"))


@pytest.mark.parametrize(
    "messages",
    [
        [system(A), user(Q)],
        [user(Q), {"role": "assistant", "content": WEBUI}, user(Q)],
        [user(Q), *tool('{"temperature": 21, "sky": "clear"}')],
        [system(WEBUI), user("Give a 5-word-or-less title.")],
        [],
        None,
    ],
)
def test_nothing_else_is_context(messages):
    assert find_context(messages) is None


def test_only_an_instruction_asks_for_a_format():
    assert find_context([system("Return your answer as JSON."), user(WEBUI + Q)]).is_for_a_program
    rule = "<context>Services shall respond in JSON.</context>"
    assert not find_context([user(f"{rule} Should logs be JSON?")]).is_for_a_program
    assert not find_context([user(f"{rule} Must the response be in JSON?")]).is_for_a_program


def test_a_step_that_refines_an_answer_has_the_first_question_and_is_not_steered():
    step = f"Refine the existing answer with some more context below.\n{LINE}\n{B}\n{LINE}\nGo."
    context = find_context([user(Q), {"role": "assistant", "content": A}, user(step)])
    assert (context.question, context.passages, context.is_for_a_program) == (Q, [B], True)


def test_any_mixture_of_marks_gives_only_text_of_the_message():
    dice = random.Random(0)
    pieces = [
        "<context>",
        "</context>",
        "<source",
        "<source ",
        "_",
        ">",
        "</source>",
        A,
        "\n",
        CHAIN,
    ]
    pieces += [
        "Context information is below.",
        f"\n{LINE}\n",
        "\nQuestion:",
        "Answer:",
        "İ",
        "\ud800",
    ]
    for _ in range(2000):
        text = "".join(dice.choices(pieces, k=dice.randrange(12)))
        context = find_context([user(text)])
        assert context is None or all(each and each in text for each in context.passages)
