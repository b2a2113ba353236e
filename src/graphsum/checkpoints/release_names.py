"""The names that the 2020 release gave to GraphSum's tensors."""

import re

_WHOLE = {
    "words.weight": "word_embedding",
    "words.output_weight": "generator.w",
    "words.output_bias": "generator.bias",
    "encoder.token_positions": "enc_word_pos_embedding",
    "encoder.paragraph_positions": "enc_sen_pos_embedding",
    "decoder.positions": "dec_word_pos_embedding",
}

# Applied in order to the name of a layer.
_REWRITES = (
    (r"^encoder\.token_layers\.(\d+)\.attention\.norm", r"transformer_encoder_layer_\1_pre_att"),
    (r"^encoder\.token_layers\.(\d+)\.attention", r"transformer_encoder_layer_\1_multi_head_att"),
    (r"^encoder\.token_layers\.", "transformer_encoder_layer_"),
    (r"^encoder\.token_norm", "post_encoder"),
    (r"^encoder\.pooling\.norm", "graph_encoder_pooling_pre"),
    (r"^encoder\.pooling", "graph_encoder_pooling"),
    (r"^encoder\.graph_layers\.(\d+)\.attention(?!\.norm)", r"graph_encoder_layer_\1_graph_attn"),
    (r"^encoder\.graph_layers\.", "graph_encoder_layer_"),
    (r"^encoder\.paragraph_norm", "graph_encoder_post"),
    (r"^decoder\.layers\.", "graph_decoder_layer_"),
    (r"^decoder\.norm", "graph_decoder_post"),
    (r"\.source_attention\.norm", "_pre_hier_attn"),
    (r"\.source_attention", "_hier_attn"),
    (r"\.attention\.norm", "_pre_attn"),
    (r"\.attention", "_attn"),
    (r"\.feed_forward\.norm", "_pre_ffn"),
    (r"\.feed_forward\.expand", "_ffn_fc_0"),
    (r"\.feed_forward\.contract", "_ffn_fc_1"),
    (r"\.paragraph_output", "_sen_fc"),
    (r"\.paragraph_(\w+)", r"_sen_\1_fc"),
    (r"\.token_output", "_word_fc"),
    (r"\.token_(\w+)", r"_word_\1_fc"),
    (r"\.guide\.hidden", "_pos_fc"),
    (r"\.guide\.score", "_pos_score_fc"),
    (r"\.merge", "_cat_fc"),
    (r"\.(query|key|value|output)", r"_\1_fc"),
)


def release_name(name: str) -> str:
    if name in _WHOLE:
        return _WHOLE[name]
    layer, _, part = name.rpartition(".")
    if layer.endswith("norm"):
        ending = {"weight": "_layer_norm_scale", "bias": "_layer_norm_bias"}[part]
    else:
        ending = {"weight": ".w_0", "bias": ".b_0"}[part]
    return rewritten(layer, _REWRITES) + ending


def rewritten(name: str, rules: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in rules:
        name = re.sub(pattern, replacement, name)
    return name
