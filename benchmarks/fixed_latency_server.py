"""An OpenAI-compatible server on loopback that answers after 100 ms and does little else.

    python benchmarks/fixed_latency_server.py [SHARE_THAT_FAILS]

It prints its port. Each answer repeats its question's number and its seed, so that a client's
results can be traced to their calls, and GET /tally tells how often each call was answered.
"""

import asyncio
import json
import random
import re
import sys
from collections import Counter

LATENCY = 0.1
FAULTS = (500, 502, 503, 429, None)  # None drops the connection
HEAD = b"HTTP/1.1 %d -\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"


def completion(question: str, seed: int, logprobs: bool) -> dict:
    modal = ("shall", "should", "must")[seed % 3]
    text = (
        f"1. Answer: Valve {question} {modal} be shut and tagged with seal {seed} before any work "
        f"starts on the line.\n2. Confidence: {50 + seed % 51}"
    )
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": "stop",
    }
    if logprobs:
        tokens = re.findall(r"\s*(?:\w+|\S)", text)
        entries = [
            {"token": t, "logprob": -0.25, "bytes": None, "top_logprobs": []} for t in tokens
        ]
        choice["logprobs"] = {"content": entries}
    usage = {"prompt_tokens": 150, "completion_tokens": 30, "total_tokens": 180}
    return {
        "id": "0",
        "object": "chat.completion",
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


async def serve(failing: float) -> None:
    answered: Counter[tuple[str, int]] = Counter()
    faults: Counter[int | None] = Counter()
    dice = random.Random(0)

    async def respond(head: bytes, body: bytes) -> tuple[int | None, dict]:
        if head.startswith(b"GET /tally"):
            twice = sum(times > 1 for times in answered.values())
            return 200, {"answered": len(answered), "twice": twice, "faults": faults.total()}
        if head.startswith(b"GET"):
            return 200, {"data": [{"id": "m"}]}
        await asyncio.sleep(LATENCY)
        if dice.random() < failing:
            faults[fault := dice.choice(FAULTS)] += 1
            return fault, {"error": {"message": "try again"}}
        request = json.loads(body)
        question = re.findall(r"valve (\d+)", request["messages"][-1]["content"])[-1]
        seed = request.get("seed", len(answered))
        answered[question, seed] += 1
        return 200, completion(question, seed, request.get("logprobs", False))

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                length = re.search(rb"(?i)content-length: (\d+)", head)
                body = await reader.readexactly(int(length[1]) if length else 0)
                status, value = await respond(head, body)
                if status is None:
                    break
                payload = json.dumps(value).encode()
                writer.write(HEAD % (status, len(payload)) + payload)
        except (asyncio.IncompleteReadError, ConnectionError):
            pass  # the client has gone
        writer.close()

    server = await asyncio.start_server(converse, "127.0.0.1", 0, backlog=256)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1]) if sys.argv[1:] else 0))
