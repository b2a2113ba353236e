"""Sentences, words and subword ids."""

from graphsum.text.loading import load_tokenizer
from graphsum.text.sentences import split_sentences
from graphsum.text.tokenizer import Tokenizer
from graphsum.text.vocabulary import train_vocabulary

__all__ = ["Tokenizer", "load_tokenizer", "split_sentences", "train_vocabulary"]
