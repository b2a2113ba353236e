// Equations 4 and 5 for the few queries of a decoding step; see graph_attention.py.
#pragma once

#include "matmul.h"

namespace graphsum {

struct GuidedAttention {
  Index heads, depth, queries, paragraphs;
  const float *query, *key,
      *value;                    // [clusters, queries, width]; [clusters, heads, paragraphs, depth]
  const float *padding, *graph;  // [clusters, paragraphs]; [clusters, paragraphs, paragraphs]
  const float *hidden_weight, *hidden_bias, *score_weight;
  float range, sigma;  // of the central position; a sigma of 0 means that there is no guide

  void run(Index cluster, Index head, float* context, float* beta) const {
    thread_local Scratch scratch;
    const Index own = cluster * heads + head;
    float *scaled = scratch.get(depth + round_up(depth, LANES)), *hidden = scaled + depth;
    for (Index q = 0; q < queries; ++q) {
      const Index at = ((cluster * queries + q) * heads + head) * depth;
      float* weights = beta + (own * queries + q) * paragraphs;
      for (Index i = 0; i < depth; ++i) scaled[i] = query[at + i] / std::sqrt(float(depth));
      for (Index p = 0; p < paragraphs; ++p)
        weights[p] = dot(scaled, key + (own * paragraphs + p) * depth, depth) +
                     padding[cluster * paragraphs + p];
      if (sigma > 0)
        add_bias(central_position(scaled, hidden), graph + cluster * paragraphs * paragraphs,
                 weights);
      softmax(weights, paragraphs);
      weighted_sum(
          paragraphs, depth, weights,
          [&](Index p) { return value + (own * paragraphs + p) * depth; }, context + at);
    }
  }

  float central_position(const float* scaled, float* hidden) const {
    weighted_sum(depth, depth, scaled, [&](Index i) { return hidden_weight + i * depth; }, hidden);
    for (Index i = 0; i < depth; i += LANES) {
      const Floats x = load(hidden + i, depth - i, 0) + load(hidden_bias + i, depth - i, 0);
      store(hidden + i, tanh(x));
    }
    return range / (1 + std::exp(-dot(hidden, score_weight, depth)));
  }

  void add_bias(float position, const float* relations, float* scores) const {
    const Index below = position > 0 ? Index(position) : 0;
    const float upper = below + 1 < paragraphs ? position - below : 0;
    const float lower = below < paragraphs ? 1 - (position - below) : 0;
    const float* low = relations + std::min(below, paragraphs - 1) * paragraphs;
    const float* high = relations + std::min(below + 1, paragraphs - 1) * paragraphs;
    for (Index p = 0; p < paragraphs; ++p) {
      const float distance = 1 - lower * low[p] - upper * high[p];
      scores[p] -= distance * distance * (0.5f / (sigma * sigma));
    }
  }
};

}  // namespace graphsum
