"""What is left out: headings, lists of references, repealed clauses and history."""

import re
from collections import Counter
from collections.abc import Iterator

from sqa_prompts.documents.block import Block
from sqa_prompts.documents.headings import opens_clause, reads_as_rule
from sqa_prompts.documents.markers import marker_of
from sqa_prompts.documents.words import pattern
from sqa_prompts.forces import read_forces

# A key, a year, a standard's number or an address.
_CITATION = re.compile(r"^\[|\d{3}|[A-Z]{2}[ -]?\d|://|www\.|\w@\w")
_QUOTED = re.compile(r'["“„«][^"“”„«»]{1,300}["”“»]')


def title_of(text: str) -> str:
    """A heading without its number."""
    marker = marker_of(text)
    return text[marker.end if marker else 0 :].strip(" .:-–—")


def drop_stubs(blocks: list[Block]) -> Iterator[Block]:
    """After numbering, so that a repealed item still counts."""
    kept = [block for block in _without_headings(blocks) if not _is_stub(block)]
    listed = {block for block in kept if _is_under_references(block)}
    rules = {b for b in listed if _states_force(b) and not b.text.startswith("[")}
    # "References" may also head the rules on taking up references.
    ruled = Counter(block.headings for block in rules)
    citing = Counter(block.headings for block in listed - rules if _CITATION.search(block.text))
    for block in kept:
        if block.lead_in in rules:
            rules.add(block)
        if block not in listed or block in rules or ruled[block.headings] > citing[block.headings]:
            yield block


def _without_headings(blocks: list[Block]) -> Iterator[Block]:
    headed = {h for b in blocks if b.kind in ("text", "row", "code") for h in b.headings}
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind in ("heading", "caption"):
            title = title_of(block.text)
            if {block.text, block.text.rstrip(".—– ")} & headed:
                # Over subsections it only sums them up, and without their conditions.
                if not reads_as_rule(title) or (after and opens_clause(after) and has_modal(after)):
                    continue
            elif len(title.split()) < 2:
                continue
            else:  # what heads nothing was no heading: a short rule, or an item of a list
                block.headings = block.headings[:-1]
            block.kind = "text"
        yield block


def _is_stub(block: Block) -> bool:
    if not re.search(r"\w", block.text):
        return True
    text = title_of(block.text).strip("[]()<> .")
    stub = pattern("repealed").match(text)
    if stub and (stub.end() == len(text) or block.text.endswith("]")):
        return True
    return bool(pattern("history").match(block.text.lstrip("[("))) and not _states_force(block)


def _is_under_references(block: Block) -> bool:
    return any(pattern("references").fullmatch(title_of(heading)) for heading in block.headings)


def _states_force(block: Block) -> bool:
    """In any wording, but for that of a title which it cites."""
    return has_modal(block) or bool(
        read_forces(re.sub(r"\bMay\b", "", _QUOTED.sub("", block.text)))
    )


def has_modal(block: Block) -> bool:
    # "May" is a month in a reference.
    return any(match[0] != "May" for match in pattern("modals").finditer(block.text))
