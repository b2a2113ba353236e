"""Decoding a data set with a checkpoint."""

from graphsum.inference.job import InferenceJob
from graphsum.inference.outputs import Prediction
from graphsum.inference.run import held_out_loss, infer

__all__ = ["InferenceJob", "Prediction", "held_out_loss", "infer"]
