"""The requests of `traffic.py` over HTTP, with clients that hang up and clients that err."""

import json
from dataclasses import dataclass, field

import httpx

from tests.rcd import traffic
from tests.rcd.guards import as_json

# For the replay; and the server needs a name for the model that is the same in every run.
SERVER_ARGUMENTS = ["--logprobs-mode=processed_logprobs", "--served-model-name=model"]
SERVER_ARGUMENTS += ["--block-size=32", "--logits-processor", "rcd"]
# Each with words that its refusal must hold.
INVALID = [
    ({"rcd_store": "nowhere"}, "rcd_store must be"),
    ({"rcd_store": "../rules"}, "rcd_store must be"),
    ({"rcd_alpha": "nan"}, "rcd_alpha must be"),
    ({"rcd_alpha": "inf"}, "rcd_alpha must be"),
    ({"rcd_tau": -0.1}, "rcd_tau must be"),
    ({"rcd_top_n": [1, 2]}, "rcd_top_n must be"),
    ({"rcd_mode": "cubic"}, "rcd_mode must be"),
    ({"rcd_aplha": 0.5}, "did you mean rcd_alpha"),
    ({"rcd_guard": '{"version": 1, "rules": ['}, "rcd_guard is not valid JSON"),
    ({"rcd_guard": as_json({"on": ["x"]})}, "rcd_guard rule 1 needs"),
    ({"rcd_guard": as_json({"from": ["x"] * 2001})}, "the limit is 2,000"),
    ({"rcd_probe": 1}, "vllm-rcd-probe"),
]


@dataclass
class Reply:
    status: int | None = None  # None if the client hung up before it came
    error: str | None = None
    samples: dict[int, tuple[list[int], list[float]]] = field(default_factory=dict)
    finished: int = 0


def client_requests(rng, replay, count):
    """One in twenty is invalid, and one in twenty is given up by its client."""
    return [_client_request(rng, replay, luck / count) for luck in rng.sample(range(count), count)]


def _client_request(rng, replay, luck):
    prompt = replay.prompt(rng, rng.choice([3, 20, 33, 40, 60]))
    request = traffic.random_request(rng, rng.choice(traffic.KINDS), prompt, rng.randint(3, 12))
    request |= {"stream": rng.random() < 0.5, "refusal": None}
    if luck < 0.05:
        args, request["refusal"] = rng.choice(INVALID)
        request["args"] = {"rcd_store": "rules"} | request["args"] | args
    elif luck < 0.1:
        request |= {"abort_after": rng.randint(1, 5), "tokens": 440}  # far more than it waits for
    elif luck < 0.2:
        request |= {"n": 2, "temperature": 1}
    elif luck < 0.25:
        request["grammar"] = traffic.GRAMMAR
    return request


def send(client, request, headers=None):
    body = {"model": "model", "max_tokens": request["tokens"], "vllm_xargs": request["args"]}
    body |= {name: request[name] for name in ("prompt", "n", "temperature", "stream")}
    body |= {"logprobs": 0, "return_token_ids": True, "return_tokens_as_token_ids": True}
    body |= {"structured_outputs": {"regex": request["grammar"]}} if request["grammar"] else {}
    body |= {"ignore_eos": bool(request["abort_after"])}
    impatient = request["abort_after"] and not request["stream"]
    timeout = httpx.Timeout(120, read=0.05 * request["abort_after"] if impatient else 120)
    reply = Reply()
    try:
        with client.stream(
            "POST", "completions", json=body, headers=headers, timeout=timeout
        ) as got:
            reply.status = got.status_code
            lines = (line.removeprefix("data: ") for line in got.iter_lines())
            for count, line in enumerate((line for line in lines if line.startswith("{")), 1):
                _take(json.loads(line), reply)
                if count == request["abort_after"]:
                    break
    except httpx.ReadTimeout:
        if not impatient:
            raise
    return reply


def _take(piece, reply):
    if error := piece.get("error"):
        reply.status, reply.error = error["code"], error["message"]  # an event, when streaming
    for choice in piece.get("choices", ()):
        tokens, logprobs = reply.samples.setdefault(choice["index"], ([], []))
        tokens += choice["token_ids"]
        logprobs += choice["logprobs"]["token_logprobs"] if choice["token_ids"] else []
        reply.finished += choice["finish_reason"] is not None


def judge(request, reply, replay):
    """What is wrong with the reply, if anything, and each sample's replay."""
    if request["refusal"]:
        refused = reply.status == 400 and request["refusal"] in reply.error and not reply.samples
        return None if refused else f"not refused with {request['refusal']!r}: {reply}", []
    if reply.error or reply.finished != (0 if request["abort_after"] else request["n"]):
        return f"ended wrongly: {reply}", []
    replayed = [replay(request, *sample) for sample in reply.samples.values()]
    wrong = [each.wrong for each in replayed if each.wrong]
    return f"differs from its replay at tokens {wrong}: {reply}" if wrong else None, replayed
