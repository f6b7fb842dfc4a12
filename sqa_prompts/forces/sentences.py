"""A text as sentences, each with its forces."""

from collections.abc import Iterator
from dataclasses import replace

from sqa_prompts.forces.blocks import Block, read_blocks
from sqa_prompts.forces.force import Force, Modal, Sentence
from sqa_prompts.forces.inheritance import completion, inherit
from sqa_prompts.forces.language import Language
from sqa_prompts.forces.lexicon import Lexicon, language_for, meanings_for
from sqa_prompts.forces.lists import Lists
from sqa_prompts.forces.modals import read_modals
from sqa_prompts.forces.parse import Parse
from sqa_prompts.forces.splitting import split


def read_sentences(
    text: str, lexicon: Lexicon | None = None, language: str | None = None
) -> list[Sentence]:
    """The sentences and list items of `text`. With no `language`, each one's is recognised."""
    return [sentence for sentence, _ in parsed_sentences(text, lexicon or Lexicon.load(), language)]


def read_forces(
    text: str, *, lexicon: Lexicon | None = None, language: str | None = None
) -> list[Force]:
    """The forces of `text` in reading order. A lead-in's counts once, however long its list."""
    sentences = read_sentences(text, lexicon, language)
    return [modal.force for sentence in sentences for modal in sentence.modals]


def parsed_sentences(
    text: str, lexicon: Lexicon, language: str | None
) -> Iterator[tuple[Sentence, Parse]]:
    def language_of(part: str, whole: str, usual: Language) -> Language:
        if language or len(part) == len(whole):
            return usual
        return language_for(lexicon, lexicon.language_of(part, usual.code))

    of_text = language_for(lexicon, language or lexicon.language_of(text))
    blocks, lists = read_blocks(text, of_text), Lists()
    last: Sentence | None = None
    for index, block in enumerate(blocks):
        paragraph = text[block.start : block.end]
        above = lists.lead_in_of(block, paragraph)
        of_block = language_of(paragraph, text, of_text)
        for start, end, number in split(paragraph, of_block):
            words = paragraph[start:end]
            parse = Parse(words, language_of(words, paragraph, of_block))
            modals = read_modals(parse, meanings_for(lexicon, parse.language))
            if end == len(paragraph) and parse.language.word_order == "verb_last":
                modals = _completed(parse, modals, text, blocks[index + 1 : index + 30], lexicon)
            sentence = Sentence(
                words,
                block.start + start,
                block.start + end,
                number if start else block.label,
                parse.language.code,
                modals,
                above[0] if above else None,
            )
            if above and not start:
                sentence = inherit(sentence, parse, *above)
            elif last and not modals and words.endswith(":") and parse.cue("points_back"):
                # "Any of several methods may be used. These include:"
                sentence = replace(sentence, inherited=next(reversed(last.forces), None))
            last = sentence
            lists.note(sentence, parse)
            yield sentence, parse


def _completed(
    parse: Parse, modals: tuple[Modal, ...], text: str, following: list[Block], lexicon: Lexicon
) -> tuple[Modal, ...]:
    """A German lead-in may have its infinitive or its negation in the list, or after it."""
    own = parse.tokens.text.rstrip(":")
    rest = "" if own.endswith((".", ";", ",")) else completion(text, following, bool(modals))
    if not rest:
        return modals
    whole = read_modals(
        Parse(f"{own} {rest}", parse.language), meanings_for(lexicon, parse.language)
    )
    return tuple(
        replace(
            modal,
            end=min(modal.end, len(own)),
            clause=(modal.clause[0], min(modal.clause[1], len(own))),
        )
        for modal in whole
        if modal.start < len(own)
    )
