// Self-attention for one more step of a hypothesis. Its past stays where it was first written:
// `ancestry` lists the rows, so a reordered beam copies no keys or values.
#pragma once

#include "simd.h"

namespace graphsum {

// A row of `past` is a key, then a value.
inline void attend_to_past(Index heads, Index width, Index steps, const float* query,
                           const float* past, const Index* ancestry, float* output) {
  thread_local Scratch scratch;
  const Index depth = width / heads;
  const float scale = 1 / std::sqrt(float(depth));
  const auto row = [&](Index step) { return past + ancestry[step] * 2 * width; };
  float* weights = scratch.get(heads * steps);
  for (Index step = 0; step < steps; ++step) {
    const float *key = row(step), *ahead = row(std::min(step + 3, steps - 1));
    for (Index head = 0, at = 0; head < heads; ++head, at += depth) {
      for (Index i = at; i < at + depth; i += 16)
        __builtin_prefetch(ahead + i), __builtin_prefetch(ahead + width + i);
      weights[head * steps + step] = dot(query + at, key + at, depth) * scale;
    }
  }
  for (Index head = 0, at = 0; head < heads; ++head, at += depth) {
    softmax(weights + head * steps, steps);
    const auto value = [&](Index step) { return row(step) + width + at; };
    weighted_sum(steps, depth, weights + head * steps, value, output + at);
  }
}

}  // namespace graphsum
