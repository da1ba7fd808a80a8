"""Compares methods on classes that are known, and on links that are held out."""

from .comparison import evaluate

__all__ = ["evaluate"]
