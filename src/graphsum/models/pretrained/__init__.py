"""Pretrained token encoders. Each reads every paragraph alone, and gives packed states."""

from paddle import nn

from graphsum.models.pretrained.bert import Bert
from graphsum.models.pretrained.paddlenlp import PaddleNlpEncoder
from graphsum.settings.model import ModelSettings
from graphsum.settings.pretrained import THROUGH_PADDLENLP


def pretrained_encoder(settings: ModelSettings) -> nn.Layer:
    borrowed = settings.pretrained().model_type in THROUGH_PADDLENLP
    return PaddleNlpEncoder(settings) if borrowed else Bert(settings)
