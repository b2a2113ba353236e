"""A GraphSum whose graph bias is learned, where the paper's is a fixed Gaussian.

Give `train`, `infer` and `summarize` the flag --model_name examples/learned_bias.py:LearnedBias.
"""

import paddle

import graphsum


class LearnedBias(graphsum.GraphSum):
    def __init__(self, settings, tokenizer):
        super().__init__(settings, tokenizer)
        shape, start = [settings.num_attention_heads, 1, 1], paddle.nn.initializer.Constant(1.0)
        self.strength = self.create_parameter(shape, default_initializer=start)

    def graph_bias(self, relation):
        """Each head scales its attention by a power of the relation, which is from 0 to 1."""
        return self.strength * paddle.log(relation + 0.1)
