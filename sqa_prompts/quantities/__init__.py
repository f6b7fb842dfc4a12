"""The amounts in a text, in digits or in words, in a form in which they can be compared."""

from sqa_prompts.quantities.quantity import Quantity
from sqa_prompts.quantities.reading import read_quantities

__all__ = ["Quantity", "read_quantities"]
