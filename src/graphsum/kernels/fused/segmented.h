// Attention to segments for the few queries of a decoding step. They would fill too few lanes in
// attention.h, so here the vectors run along the keys, which are arranged for that once.
//
// Reading the keys and values takes as long as the arithmetic, so each stage fetches for the next.
#pragma once

#include "matmul.h"

namespace graphsum {

// The softmax of `count` columns of each row, to a sum of its weight. Whole vectors are read and
// written, so what follows in `to` is lost. The rows go side by side, or each would wait for
// itself.
template <int Rows = TILE_ROWS>
void softmax_rows(Index rows, Index count, Matrix from, Matrix weights, Output to, Ahead& ahead) {
  if constexpr (Rows > 1)
    if (rows < Rows) return softmax_rows<Rows - 1>(rows, count, from, weights, to, ahead);
  const auto scores = [&](int row, Index i) {
    return LANE_NUMBERS < uint32_t(count - i) ? load(from.from(row).data + i) : splat(LOWEST);
  };
  Floats highest[Rows], totals[Rows] = {};
  for (int row = 0; row < Rows; ++row) highest[row] = scores(row, 0);
  for (Index i = LANES; i < count; i += LANES)
    for (int row = 0; row < Rows; ++row) highest[row] = larger(highest[row], scores(row, i));
  for (int row = 0; row < Rows; ++row) highest[row] = splat(lane_max(highest[row]));
  for (Index i = 0; i < count; i += LANES)
#pragma GCC unroll 8
    for (int row = 0; row < Rows; ++row) {
      ahead.fetch(), ahead.fetch();
      const Floats value = exp(scores(row, i) - highest[row]);
      store(to.row(row) + i, value);
      totals[row] += value;
    }
  for (int row = 0; row < Rows; ++row)
    totals[row] = splat(weights.at(row, 0) / lane_sum(totals[row]));
  for (Index i = 0; i < count; i += LANES)
    for (int row = 0; row < Rows; ++row)
      store(to.row(row) + i, load(to.row(row) + i) * totals[row]);
}

template <class Number>
struct SegmentedAttention {
  static constexpr Index LEAD = 4096;  // bytes by which fetching runs ahead of reading

  Index heads, depth, tokens, queries, segments;
  const float* query;    // [groups, queries, width]
  const Number* keys;    // [heads, panels of tokens, depth, PANEL]
  const Number* values;  // [heads, tokens, depth in whole vectors]
  const float* weights;  // [groups, heads, queries, segments]; may be null if `shifted`
  const Index* lengths;  // [groups, segments]
  const Index* starts;   // [groups], the first token
  bool shifted;          // `weights` are added to the scores, which then share one softmax

  void run(Index group, Index head, float* output) const {
    thread_local Scratch scratch;
    const Index *counts = lengths + group * segments, start = starts[group];
    const Index count = std::accumulate(counts, counts + segments, Index(0));
    const Index first = start / PANEL * PANEL, span = round_up(start + count - first, PANEL);
    const Index at = (group * queries * heads + head) * depth, padded = round_up(depth, LANES);
    const Index stride = span + LANES;
    const Output whole_panels{scratch.get(queries * (2 * stride + padded)), stride};
    const Output shares = whole_panels.from(queries), sums{shares.row(queries), padded};

    const Number* own_keys = keys + (head * round_up(tokens, PANEL) + first) * depth;
    for (Index column = 0; column < span; column += PANEL) {
      const Stored<Number> panel{own_keys + column * depth, PANEL};
      multiply(queries, PANEL, depth, {query + at, heads * depth}, panel, ZEROS,
               whole_panels.from(0, column),
               spread(panel.data + LEAD / sizeof(Number), PANEL * sizeof(Number), 1));
    }

    const Stored<Number> own_values{values + (head * tokens + start) * padded, padded};
    const Output scores = whole_panels.from(0, start - first);
    const Index offset = (group * heads + head) * queries * segments;
    Ahead ahead = spread(own_values.data, LANES * padded * sizeof(Number), 2 * queries);
    const auto normalise = [&](Index token, Index length, Matrix totals) {
      for_each_tile<TILE_ROWS>(length ? queries : 0, [&](Index q, Index rows) {
        softmax_rows(rows, length, scores.read().from(q, token), totals.from(q),
                     shares.from(q, token), ahead);
      });
    };
    for (Index s = 0, token = 0; weights && s < segments; token += counts[s++]) {
      const Matrix own{weights + offset + s, segments};
      if (shifted)
        shift(counts[s], own, scores.from(0, token));
      else
        normalise(token, counts[s], own);
    }
    const float one = 1;
    if (shifted) normalise(0, count, {&one, 0});

    // The next group's keys follow these.
    multiply(queries, padded, count, shares.read(), own_values, ZEROS, sums,
             {own_keys + span * depth, 8 * sizeof(Number)});
    copy(queries, depth, depth, sums.read(), {output + at, heads * depth});
  }

 private:
  void shift(Index count, Matrix amounts, Output scores) const {
    for (Index q = 0; q < queries; ++q)
      for (Index k = 0; k < count; k += LANES) {
        const Floats amount =
            LANE_NUMBERS < uint32_t(count - k) ? splat(amounts.at(q, 0)) : Floats{};
        store(scores.row(q) + k, load(scores.row(q) + k) + amount);
      }
  }
};

}  // namespace graphsum
