"""Compares methods on classes that are known, and on links that are held out."""

from .comparison import Comparison, evaluate
from .outcome import Evaluation

__all__ = ["Comparison", "Evaluation", "evaluate"]
