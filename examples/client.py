"""Ask the server that serve.sh starts, through the OpenAI client: client.py [BASE_URL]."""

import sys

from openai import OpenAI

from sqa_prompts import check, guard_body

PASSAGE = "The till shall be counted at closing."
QUESTION = "When should the till be counted?"

base_url = sys.argv[1] if sys.argv[1:] else "http://127.0.0.1:8000/v1"
client = OpenAI(base_url=base_url, api_key="unused")
model = client.models.list().data[0].id

for label, body in [
    ("Plain answer:", {}),
    ("With the store:", {"vllm_xargs": {"rcd_store": "rules"}}),
    ("With the guard:", guard_body(QUESTION, [PASSAGE])),
]:
    completion = client.chat.completions.create(
        model=model,
        messages=[{"role": "user", "content": f"{PASSAGE}\n\n{QUESTION}"}],
        temperature=0,
        max_tokens=32,
        stop=[",", "."],  # a model this small does not stop by itself
        extra_body=body,
    )
    answer = (completion.choices[0].message.content or "").strip()
    verdict = check(QUESTION, [PASSAGE], answer, meaning=False).verdict  # by word rules alone
    print(f"{label:<16}{answer}  [{verdict}]")
