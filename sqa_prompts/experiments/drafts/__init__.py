"""`sqa draft`: make a first dataset from documents, for a person to correct.

`drafting` chooses the provisions and writes the rows. `frames` turns one provision into questions
and a canard, with the words in wording.yaml.
"""

from sqa_prompts.experiments.drafts.drafting import draft_dataset

__all__ = ["draft_dataset"]
