// Attention that gives its weights too, and interpolation, for the few queries of a decoding step.
#pragma once

#include "attention.h"

namespace graphsum {

struct PaddedAttention {
  Index heads, queries, keys, depth;
  const float* query;        // [groups, heads, queries, depth], scaled
  const float* key_columns;  // [groups, heads, depth, keys in whole vectors]
  const float* value;        // [groups, heads, keys, depth]
  Bias padding, bias;

  void run(Index group, Index head, float* context, float* weights) const {
    thread_local Scratch scratch;
    const Index at = group * heads + head, width = heads * depth;
    const Index span = round_up(keys, LANES), padded = round_up(depth, LANES);
    const Output scores{scratch.get(queries * span + (queries + keys) * padded), span};
    const Output sums{scores.row(queries), padded}, padded_values = sums.from(queries);

    multiply(queries, span, depth, {query + at * queries * depth, depth},
             {key_columns + at * depth * span, span}, scores, false);
    for (Index q = 0; q < queries; ++q) {
      float* row = scores.row(q);
      for (Index k = 0; k < keys; k += LANES) {
        Floats score = load(row + k) + load(padding.row(group, head, q) + k, keys - k, -INFINITY);
        if (bias.data) score += load(bias.row(group, head, q) + k, keys - k, 0);
        store(row + k, score);
      }
      softmax(row, span);
      std::copy_n(row, keys, weights + (at * queries + q) * keys);
    }

    Matrix values{value + at * keys * depth, depth};
    if (depth < padded) {
      copy(keys, depth, padded, values, padded_values);
      values = padded_values.read();
    }
    multiply(queries, padded, keys, scores.read(), values, sums, false);
    copy(queries, depth, depth, sums.read(),
         {context + group * queries * width + head * depth, width});
  }
};

// The row of `matrix` at a real position, linear between its neighbours. Rows outside it are zero.
inline void interpolate_row(Index rows, Index columns, const float* matrix, float position,
                            float* output) {
  std::fill_n(output, columns, std::isnan(position) ? position : 0.f);
  if (!(position > -1 && position < rows)) return;
  const Index below = std::floor(position);
  for (Index row = std::max<Index>(below, 0); row < std::min(below + 2, rows); ++row) {
    const float share = 1 - std::abs(position - row), *from = matrix + row * columns;
    for (Index column = 0; column < columns; ++column) output[column] += share * from[column];
  }
}

}  // namespace graphsum
