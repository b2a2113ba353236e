// Equation 6 for the few queries of a decoding step. They would fill too few lanes in attention.h,
// so here the vectors run along the keys, which are arranged for that once.
#pragma once

#include "matmul.h"

namespace graphsum {

struct SourceAttention {
  Index heads, depth, tokens, queries, paragraphs;
  const float* query;    // [clusters, queries, width]
  const float* keys;     // [heads, panels of tokens, depth, PANEL]
  const float* values;   // [heads, tokens, depth in whole vectors]
  const float* weights;  // [clusters, heads, queries, paragraphs]
  const Index* lengths;  // [clusters, paragraphs]
  const Index* starts;   // [clusters], the first token
  bool shifted;          // `weights` are added to the scores, which then share one softmax

  void run(Index cluster, Index head, float* output) const {
    thread_local Scratch score_scratch, sum_scratch;
    const Index *counts = lengths + cluster * paragraphs, start = starts[cluster];
    const Index count = std::accumulate(counts, counts + paragraphs, Index(0));
    const Index first = start / PANEL * PANEL, span = round_up(start + count - first, PANEL);
    const Index at = (cluster * queries * heads + head) * depth, padded = round_up(depth, LANES);

    const Output whole_panels{score_scratch.get(queries * (span + LANES)), span + LANES};
    const float* own_keys = keys + (head * round_up(tokens, PANEL) + first) * depth;
    for (Index column = 0; column < span; column += PANEL)
      multiply(queries, PANEL, depth, {query + at, heads * depth},
               {own_keys + column * depth, PANEL}, whole_panels.from(0, column), false);

    const Output scores = whole_panels.from(0, start - first);
    const float* beta = weights + (cluster * heads + head) * queries * paragraphs;
    for (Index p = 0, token = 0; p < paragraphs; token += counts[p++])
      for (Index q = 0; q < queries; ++q) {
        float *own = scores.row(q) + token, weight = beta[q * paragraphs + p];
        if (shifted)
          for (Index k = 0; k < counts[p]; ++k) own[k] += weight;
        else
          softmax(own, counts[p], weight);
      }
    if (shifted)
      for (Index q = 0; q < queries; ++q) softmax(scores.row(q), count);

    const Output sums{sum_scratch.get(queries * padded), padded};
    const Matrix own_values{values + (head * tokens + start) * padded, padded};
    multiply(queries, padded, count, scores.read(), own_values, sums, false);
    copy(queries, depth, depth, sums.read(), {output + at, heads * depth});
  }
};

}  // namespace graphsum
