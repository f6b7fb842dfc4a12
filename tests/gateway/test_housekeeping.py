import pytest

from sqa_prompts.gateway.housekeeping import is_housekeeping

HISTORY = "<chat_history>\nUSER: Must I sign in?\nASSISTANT: Yes.\n</chat_history>"


@pytest.mark.parametrize(
    "text",
    [
        f"### Task:\nName this chat in three words.\n### Chat History:\n{HISTORY}",
        f"### Task:\nList some tags. {'Be brief. ' * 200}\n{HISTORY}\n<text>Must I</text>",
        "Show the speaker's likely facial expression as an emoji.\n\nMessage: ```hello```",
        "Give a 5-word-or-less title.\n\nConversation:\nUser: Must I sign in?",
        "\n  Here is a follow up question,\n  rephrase it.\n  Standalone question:",
        "Given a chat history and a message, formulate a STANDALONE question.",
    ],
)
def test_a_clients_task_is_housekeeping(text):
    assert is_housekeeping(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "What title should a report have?",
        "A follow up question: must I sign in?",
        "### Task:\nAnswer.\n<context><source>Sign in.</source></context>\nMust I?",
        f"{'Visitors shall sign in. ' * 30}Memos shall have a 5-word-or-less title. Must they?",
    ],
)
def test_a_persons_question_is_not(text):
    assert not is_housekeeping(text)
