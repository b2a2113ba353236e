"""Pretrained token encoders: BERT and RoBERTa on our layers, XLNet and ERNIE on paddlenlp's."""

from graphsum.models.contract import PretrainedEncoder
from graphsum.models.pretrained.bert import Bert
from graphsum.models.pretrained.paddlenlp import PaddleNlpEncoder
from graphsum.models.settings import FineTuningSettings


def pretrained_encoder(settings: FineTuningSettings) -> PretrainedEncoder:
    borrowed = settings.pretrained_config().family.paddlenlp
    return PaddleNlpEncoder(settings, borrowed) if borrowed else Bert(settings)
