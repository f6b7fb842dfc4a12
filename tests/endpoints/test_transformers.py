import pytest

from sqa_prompts import EndpointSpec, Request, open_endpoint
from tests.conftest import MODEL
from tests.endpoints.real import PASSAGE


@pytest.mark.model
def test_a_padded_batch_matches_transformers_own_decoding_of_each_row():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    chats = [[{"role": "user", "content": text}] for text in ("Hello.", f"Repeat: {PASSAGE}")]
    calls = [Request(chat, max_tokens=5 + 3 * n, logprobs=True) for n, chat in enumerate(chats)]
    with open_endpoint(EndpointSpec(model=MODEL, engine_args={"dtype": "float32"})) as endpoint:
        replies = dict(endpoint.stream(enumerate(calls)))

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
    for number, call in enumerate(calls):
        inputs = tokenizer.apply_chat_template(
            call.messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        own = model.generate(
            **inputs,
            do_sample=False,
            max_new_tokens=call.max_tokens,
            output_scores=True,
            return_dict_in_generate=True,
        )
        scores = model.compute_transition_scores(own.sequences, own.scores, normalize_logits=True)
        assert replies[number].text == tokenizer.decode(own.sequences[0, -call.max_tokens :])
        logprobs = [logprob for _, logprob in replies[number].logprobs]
        assert logprobs == pytest.approx(scores[0].tolist(), abs=1e-3)
