"""`sqa serve` under load and under faults, with the real search and a scripted endpoint.

    python benchmarks/serve.py [--people 50] [--kills 3] [--latency 0.25]

It takes about three minutes, and exits with 1 if anything is lost or reaches the wrong person.
"""

import argparse
import csv
import io
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count, product
from pathlib import Path
from statistics import median, quantiles
from threading import Event

import httpx

sys.path.insert(0, str(Path(__file__).parent.parent))

from sqa_prompts import EndpointSpec, ask, open_endpoint, open_index
from tests.endpoints.scripted import Scripted, completion
from tests.serve.conftest import Person, model, until

SQA = [sys.executable, "-c", "from sqa_prompts.cli import main; main()"]
QUEUE = 60
KINDS = "copper steel brass nickel cobalt granite timber rubber canvas marble"
THINGS = "valve hatch pump crane boiler ladder winch furnace pulley turbine"
NAMES = [" ".join(each) for each in product(KINDS.split(), THINGS.split())]


def question(name: str) -> str:
    return f"Must the {name} be inspected?"


class Bench:
    def __init__(self, folder: Path, latency: float) -> None:
        self.folder, self.latency, self.faults = folder, latency, 0
        rules = (
            f"{n}. The {name} shall be inspected every {n} days." for n, name in enumerate(NAMES, 2)
        )
        (folder / "rules.md").write_text("# Inspections\n\n" + "\n\n".join(rules))
        self.open, reader = Event(), model()
        self.open.set()
        self.endpoint = Scripted()
        self.endpoint.probed = completion(".")
        self.endpoint.chat = lambda body: (
            self.open.wait(),
            time.sleep(self.latency),
            reader(body),
        )[2]
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def person(self) -> Person:
        url = f"http://127.0.0.1:{self.port}"
        return Person(base_url=url, follow_redirects=True, timeout=120, verify=False)

    @contextmanager
    def serving(self) -> Iterator[subprocess.Popen]:
        options = ["--docs", "rules.md", "--port", str(self.port), "--queue", str(QUEUE)]
        command = [*SQA, "serve", *options, "--base-url", self.endpoint.url, "--no-meaning"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as process:

            def is_ready() -> bool:
                assert process.poll() is None, "the server has stopped"
                time.sleep(0.2)
                with suppress(httpx.TransportError):
                    return self.person().get("/health").is_success
                return False

            try:
                until(is_ready, 300)
                yield process
            finally:
                process.kill()

    def report(self, what: str, faults: int, of: int) -> None:
        self.faults += faults
        print(f"{what}: {faults} of {of}", flush=True)

    def log(self) -> list[dict[str, str]]:
        text = self.person().get("/owner/log.csv").content.decode("utf-8-sig")
        return [*csv.DictReader(io.StringIO(text))]


def overhead(bench: Bench, rounds: int = 12) -> None:
    """The same questions through `ask`, the API and the page, in turn."""
    index, person = open_index(bench.folder / "sqa-data" / "index"), bench.person()
    with open_endpoint(EndpointSpec(base_url=bench.endpoint.url)) as endpoint:
        ways = {
            "ask": lambda text: ask(text, index=index, endpoint=endpoint, meaning=False),
            "API": person.chat,
            "page": person.ask,
        }
        times: dict[str, list[float]] = {way: [] for way in ways}
        for name, way in product(NAMES[: rounds + 1], ways):
            start = time.perf_counter()
            ways[way](question(name))
            times[way].append(time.perf_counter() - start)
    base = median(times["ask"][1:])
    for way, taken in times.items():
        added = median(taken[1:]) - base
        print(f"{way}: {1000 * (base + added):.0f} ms, {1000 * added:+.0f} ms, {added / base:+.1%}")


def crowd(bench: Bench, people: int) -> None:
    def visit(number: int) -> tuple[list[float], int, int]:
        person, waits, wrong, conversation = bench.person(), [], 0, ""
        own = [NAMES[number % len(NAMES)], NAMES[(number + people) % len(NAMES)]]
        for name in own:
            start = time.perf_counter()
            card = person.ask(question(name), conversation)
            waits.append(time.perf_counter() - start)
            wrong += [each for each in NAMES if each in card] != [name]
            conversation = conversation or person.turn
        person.do(f"/turns/{person.turn}/feedback", action="right", comment=f"crowd {number}")
        seen = person.read(f"/c/{conversation}") + person.read("/history")
        return waits, wrong, int({each for each in NAMES if each in seen} != set(own))

    before = len(bench.log())
    with ThreadPoolExecutor(people) as pool:
        waits, wrong, mixed = zip(*pool.map(visit, range(people)), strict=True)
    rows, every = bench.log()[before:], [wait for each in waits for wait in each]
    slow = quantiles(every, n=20)[-1]
    print(f"{people} people: median wait {median(every):.1f} s, 95% within {slow:.1f} s")
    bench.report("answers about another question", sum(wrong), 2 * people)
    bench.report("people who saw another's conversation, or lost their own", sum(mixed), people)
    bench.report("answers missing from the log", 2 * people - len(rows), 2 * people)
    bench.report("comments lost", people - sum(bool(row["comment"]) for row in rows), people)


def full_queue(bench: Bench, questions: int = QUEUE + 40) -> None:
    bench.open.clear()
    people = [bench.person() for _ in range(questions)]
    pages = [each.post("/ask", data={"message": question(NAMES[0])}) for each in people]
    bench.open.set()
    refused = [page for page in pages if not page.is_success]
    taken = [
        (p, page.url.fragment[2:]) for p, page in zip(people, pages, strict=True) if page.is_success
    ]
    silent = sum("queue is full" not in page.text for page in refused) or int(not refused)
    bench.report("refusals that did not say that the queue is full", silent, len(refused))
    unanswered = sum(not person.card(turn).startswith("Yes") for person, turn in taken)
    bench.report("questions taken and not answered", unanswered, len(taken))


def kills(bench: Bench, process: subprocess.Popen, number: int) -> tuple[list[str], list[str]]:
    """Send feedback and uploads until the server is killed. Return those that it acknowledged."""
    comments, uploads, person = [], [], bench.person()
    person.follow_redirects = False

    def comment() -> None:
        for n in count():
            page = person.post("/ask", data={"message": question(NAMES[n % 100])})
            person.card(turn := page.headers["location"].rpartition("#t-")[2])
            data = {"action": "wrong", "comment": f"kill {number} comment {n}"}
            if person.post(f"/turns/{turn}/feedback", data=data).status_code == 303:
                comments.append(data["comment"])

    def upload() -> None:
        owner = bench.person()
        for n in count():
            file = f"upload-{number}-{n}.txt", f"Gate {number}-{n} shall be locked."
            if owner.post(
                "/owner/uploads", files={"files": file}, follow_redirects=False
            ).is_redirect:
                uploads.append(file[0])
            time.sleep(0.15)

    with ThreadPoolExecutor() as pool:
        for job in (comment, upload):
            pool.submit(job)  # each ends with the error of its last request
        time.sleep(random.Random(number).uniform(2, 4))
        process.kill()
    return comments, uploads


def after_kills(bench: Bench, comments: list[str], uploads: list[str]) -> None:
    kept = {row["comment"] for row in bench.log()}
    bench.report("acknowledged feedback lost to kill -9", len({*comments} - kept), len(comments))
    read = open_index(bench.folder / "sqa-data" / "index").documents
    bench.report("acknowledged uploads lost to kill -9", len({*uploads} - {*read}), len(uploads))


def endpoint_down(bench: Bench) -> None:
    bench.endpoint.shutdown()
    bench.endpoint.server_close()
    start, card = time.perf_counter(), bench.person().ask(question(NAMES[7]))
    print(f"with the endpoint down, the card came after {time.perf_counter() - start:.1f} s")
    is_right = "not answering" in card and f"The {NAMES[7]} shall" in card
    bench.report("cards without the notice or the rule", int(not is_right), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=50)
    parser.add_argument("--kills", type=int, default=3)
    parser.add_argument("--latency", type=float, default=0.25, help="seconds for each model call")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), given.latency)
        comments, uploads = [], []
        for number in range(given.kills + 1):
            with bench.serving() as process:
                if not number:
                    overhead(bench)
                    crowd(bench, given.people)
                    bench.latency = 0
                    full_queue(bench)
                if number < given.kills:
                    said, sent = kills(bench, process, number)
                    comments, uploads = comments + said, uploads + sent
                else:
                    after_kills(bench, comments, uploads)
                    endpoint_down(bench)
    sys.exit(bool(bench.faults))


if __name__ == "__main__":
    main()
