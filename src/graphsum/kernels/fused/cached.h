// Self-attention for one more step of some hypotheses. Their past stays where it was first written:
// `ancestry` lists the rows, so a reordered beam copies no keys or values.
#pragma once

#include "simd.h"

namespace graphsum {

// Hypotheses mostly share their rows, so all read a few steps before any goes on.
template <class Number>
struct PastAttention {
  Index hypotheses, heads, width, steps;
  const float* query;     // [hypotheses, width]
  const Number* past;     // a row is a key, then a value, in floats or in halves
  const Index* ancestry;  // [hypotheses, steps]

  void run(float* output) const {
    thread_local Scratch scratch;
    const Index depth = width / heads, span = round_up(steps, LANES);
    const float scale = 1 / std::sqrt(float(depth));
    float* weights = scratch.get(hypotheses * heads * span);

    for_each_block(0, [&](Index hypothesis, Index head, Index first, const Number* const* keys) {
      const float* own = query + hypothesis * width;
      Floats sums[LANES] = {};
      for_each_vector(head * depth, depth, [&](Index at, Index count) {
        const Floats part = load(own + at, count, 0);
#pragma GCC unroll 16
        for (int i = 0; i < LANES; ++i) sums[i] += part * load(keys[i] + at, count, 0);
      });
      const Floats scores = lane_sums(sums, EACH_LANE) * scale;
      store(weights + (hypothesis * heads + head) * span + first,
            LANE_NUMBERS < uint32_t(steps - first) ? scores : splat(-INFINITY));
    });
    for (Index row = 0; row < hypotheses * heads; ++row) softmax(weights + row * span, span);

    std::fill_n(output, hypotheses * width, 0.f);
    for_each_block(width,
                   [&](Index hypothesis, Index head, Index first, const Number* const* values) {
                     const float* own = weights + (hypothesis * heads + head) * span + first;
                     Floats shares[LANES];
                     for (int i = 0; i < LANES; ++i) shares[i] = splat(own[i]);
                     for_each_vector(head * depth, depth, [&](Index at, Index count) {
                       Floats sums[2] = {load(output + hypothesis * width + at, count, 0)};
#pragma GCC unroll 16
                       for (int i = 0; i < LANES; ++i)
                         sums[i % 2] += shares[i] * load(values[i] + at, count, 0);
                       store(output + hypothesis * width + at, sums[0] + sums[1], count);
                     });
                   });
  }

 private:
  // The last step stands in for those after it.
  const Number* row(Index hypothesis, Index step) const {
    return past + ancestry[hypothesis * steps + std::min(step, steps - 1)] * 2 * width;
  }

  // body(hypothesis, head, first step, LANES rows from `column` on). Meanwhile the hypotheses fetch
  // the next block: each its share of the rows that they have in common, and its own.
  template <class Body>
  void for_each_block(Index column, const Body& body) const {
    const Index depth = width / heads;
    for (Index first = 0; first < steps; first += LANES)
      for (Index hypothesis = 0; hypothesis < hypotheses; ++hypothesis) {
        const Number *rows[LANES], *wanted[LANES];
        int count = 0;
        for (int i = 0, owner = 0; i < LANES; ++i, owner = owner + 1 < hypotheses ? owner + 1 : 0) {
          rows[i] = row(hypothesis, first + i) + column;
          const Number* next = row(hypothesis, first + LANES + i);
          wanted[count] = next + column;
          count += owner == hypothesis || next != row(owner, first + LANES + i);
        }
        for (Index head = 0; head < heads; ++head) {
          for (int i = 0; i < count; ++i)
            for (Index at = 0; at < depth; at += 64 / sizeof(Number))
              __builtin_prefetch(wanted[i] + head * depth + at, 0, 2);
          body(hypothesis, head, first, rows);
        }
      }
  }
};

}  // namespace graphsum
