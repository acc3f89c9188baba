"""Conversions between probabilities and log odds."""

import numpy as np

from vision.types import Floats

MAX_LOG_ODDS = 20


def compute_sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -MAX_LOG_ODDS, MAX_LOG_ODDS))))


def compute_log_odds(probabilities: Floats) -> Floats:
    floor = np.exp(-MAX_LOG_ODDS)
    return np.asarray(np.log((probabilities + floor) / (1 - probabilities + floor)))


def compute_log_softmax(logits: Floats) -> Floats:
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))


def compute_softmax(logits: Floats) -> Floats:
    return np.exp(compute_log_softmax(logits))
