// Attention to segments for the few queries of a decoding step. They would fill too few lanes in
// attention.h, so here the vectors run along the keys, which are arranged for that once.
#pragma once

#include "matmul.h"

namespace graphsum {

template <class Number>
struct SegmentedAttention {
  Index heads, depth, tokens, queries, segments;
  const float* query;    // [groups, queries, width]
  const Number* keys;    // [heads, panels of tokens, depth, PANEL]
  const Number* values;  // [heads, tokens, depth in whole vectors]
  const float* weights;  // [groups, heads, queries, segments]
  const Index* lengths;  // [groups, segments]
  const Index* starts;   // [groups], the first token
  bool shifted;          // `weights` are added to the scores, which then share one softmax

  void run(Index group, Index head, float* output) const {
    thread_local Scratch score_scratch, sum_scratch;
    const Index *counts = lengths + group * segments, start = starts[group];
    const Index count = std::accumulate(counts, counts + segments, Index(0));
    const Index first = start / PANEL * PANEL, span = round_up(start + count - first, PANEL);
    const Index at = (group * queries * heads + head) * depth, padded = round_up(depth, LANES);

    const Output whole_panels{score_scratch.get(queries * (span + LANES)), span + LANES};
    const Number* head_keys = keys + (head * round_up(tokens, PANEL) + first) * depth;
    const Stored<Number> head_values{values + (head * tokens + start) * padded, padded};
    for (Index column = 0; column < span; column += PANEL)
      multiply(queries, PANEL, depth, {query + at, heads * depth},
               Stored<Number>{head_keys + column * depth, PANEL}, whole_panels.from(0, column),
               false);

    const Output scores = whole_panels.from(0, start - first);
    const float* head_weights = weights + (group * heads + head) * queries * segments;
    for (Index s = 0, token = 0; s < segments; token += counts[s++])
      for (Index q = 0; q < queries; ++q) {
        // Memory would be idle during the softmax, so it fetches this segment's values.
        for (Index k = token + q; k < token + counts[s]; k += queries)
          for (Index i = 0; i < padded; i += 64 / sizeof(Number))
            __builtin_prefetch(head_values.from(k, i).data, 0, 2);
        float *segment_scores = scores.row(q) + token, weight = head_weights[q * segments + s];
        if (shifted)
          for (Index k = 0; k < counts[s]; k += LANES)
            store(segment_scores + k, load(segment_scores + k, counts[s] - k, 0) + weight,
                  counts[s] - k);
        else
          softmax(segment_scores, counts[s], weight);
      }
    if (shifted)
      for (Index q = 0; q < queries; ++q) softmax(scores.row(q), count);

    const Output sums{sum_scratch.get(queries * padded), padded};
    multiply(queries, padded, count, scores.read(), head_values, sums, false);
    copy(queries, depth, depth, sums.read(), {output + at, heads * depth});
  }
};

}  // namespace graphsum
