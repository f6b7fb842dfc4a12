"""Read the force of sentences (shall, should, may) with word lists and rules of grammar.

A text goes through `sentences`, `clauses` and `modals`, and `provisions` collects the parts of each
rule. The word lists come from `lexicon`. `questions`, `relevance` and `quantities` use the same
lists to read questions and amounts. No model is used.
"""

from sqa_prompts.forces.force import FORCES, Force, Modal, Sentence
from sqa_prompts.forces.lexicon import Lexicon
from sqa_prompts.forces.provisions import Provision, read_provisions
from sqa_prompts.forces.sentences import read_forces, read_sentences

__all__ = [
    "FORCES",
    "Force",
    "Lexicon",
    "Modal",
    "Provision",
    "Sentence",
    "read_forces",
    "read_provisions",
    "read_sentences",
]
