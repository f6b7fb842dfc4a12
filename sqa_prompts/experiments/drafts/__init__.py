"""A first dataset from a user's documents, for an expert to correct."""

from sqa_prompts.experiments.drafts.drafting import draft_dataset

__all__ = ["draft_dataset"]
