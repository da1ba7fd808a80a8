"""Learns from known cases to score the other nodes, with reasons and a measure of trust."""

from .outcome import Prediction
from .predicting import predict

__all__ = ["Prediction", "predict"]
