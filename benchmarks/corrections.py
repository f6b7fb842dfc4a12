"""What an owner's answers do to other questions in `sqa serve`.

    python benchmarks/corrections.py SHARED workplace orsharc:20 [--model M]

Every first question of a set has an approved answer. A question is *unrelated* when it is reworded
and its own case's answer is left out. The steps are those that the site takes for a question. Every
reply is kept in `--out`, so a run can be stopped and resumed.
"""

import argparse
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean

from answer_sets import Row, is_source, scores
from answers import Replies
from correction_sets import change, read_cases

from sqa_prompts import EndpointSpec, Index, Question, Reply, Request, build_index, open_endpoint
from sqa_prompts.answers.answer import Precedent, Procedure
from sqa_prompts.answers.asking import usual_procedure
from sqa_prompts.answers.pipeline import answer_question
from sqa_prompts.documents.citations import candidates_of
from sqa_prompts.serve.approvals import PrecedentSearch
from vllm_rcd.models import load_tokenizer

_NO_ANSWER = {"document": None}


def precedent_of(row: Row, index: Index | None) -> Precedent:
    """Return the owner's answer, with the labelled provision ticked as on the review page."""
    if index is None:
        cited = candidates_of(row["passages"])[0].provisions
    elif row["anchor"]:
        searches = (index.candidates(text) for text in (row["question"], row["anchor"]))
        rules = (each for found in searches for place in found for each in place.provisions)
        cited = (next(each for each in rules if is_source(row, asdict(each))),)
    else:
        cited = ()
    return Precedent(row["question"], row["answer"], row["decision"], cited)


def measure(row: Row, procedure: Procedure, tokenize: Callable[[str], list]) -> dict[str, float]:
    """Return the scores, and the tokens of the prompts' last turns, which no cache can hold."""
    requests: list[Request] = []

    def complete(request: Request) -> Reply:
        requests.append(request)
        return procedure.complete(request)

    question = Question(row["question"], row.get("passages", ()))
    answer = asdict(answer_question(question, replace(procedure, complete=complete)))
    found = {"opposite": False} | scores(row, answer)
    said = " ".join((answer["answer"] or "").split())[:100]
    print(row["id"], len(procedure.precedents), found["right"], row["question"], said, flush=True)
    tokens = sum(len(tokenize(each.messages[-1]["content"])) for each in requests)
    found["given"] = answer["route"] == "approved"
    return found | {"tokens": tokens, "calls": len(requests)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("shared", type=Path, help="the folder that holds cases/ and data/")
    parser.add_argument("sets", nargs="+", metavar="SET[:N]")
    parser.add_argument("--out", type=Path, default=Path("runs/corrections"))
    parser.add_argument("--model")
    options, search = parser.parse_args(), PrecedentSearch()
    options.out.mkdir(parents=True, exist_ok=True)
    with open_endpoint(EndpointSpec(model=options.model)) as endpoint:
        Replies(endpoint, options.out / "replies.jsonl")
        tokenize = load_tokenizer(endpoint.model).tokenize
        for name, _, size in (each.partition(":") for each in options.sets):
            cases, documents = read_cases(name, options.shared)
            cases = cases[: int(size) if size else None]
            index = build_index(documents, options.out / f"{name}.index") if documents else None
            usual = replace(usual_procedure(endpoint, meaning=True), index=index)
            known, groups = [precedent_of(case.first, index) for case in cases], {}
            for case, own in zip(cases, known, strict=True):
                kind = "with a rule" if own.citations else "with none"
                others = [each for each in known if each is not own]
                # Without its own answer, a question that no rule answers is to be declined.
                alone = case.reworded and case.reworded | ({} if own.citations else _NO_ANSWER)
                for group, row, given in [
                    (f"rewordings, {kind}", case.reworded, known),
                    ("twins", case.twin, known),
                    ("unrelated", alone, others),
                ]:
                    if row:
                        near = search.nearest(row["question"], given)
                        arms = (usual, replace(usual, precedents=near))
                        pair = [measure(row, arm, tokenize) for arm in arms]
                        groups.setdefault(group, []).append(pair)
            print(f"\n{name}, without and with: right, opposite, given unread; tokens; calls")
            for group, pairs in sorted(groups.items()):
                cells = []
                for key in ("right", "opposite", "given"):
                    before, after = (
                        [each[key] for each in arm] for arm in zip(*pairs, strict=True)
                    )
                    cells += [f"{sum(before)}/{len(before)}", change(before, after)]
                for key in ("tokens", "calls"):
                    before, after = (
                        fmean(each[key] for each in arm) for arm in zip(*pairs, strict=True)
                    )
                    cells.append(f"{before:.1f} to {after:.1f}")
                print(f"| {group} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
