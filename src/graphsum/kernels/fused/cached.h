// Self-attention for one more step of a hypothesis. Its past stays where it was first written:
// `ancestry` lists the rows, so a reordered beam copies no keys or values.
#pragma once

#include "simd.h"

namespace graphsum {

// A row of `past` is a key, then a value, in floats or in halves.
template <class Number>
void attend_to_past(Index heads, Index width, Index steps, const float* query, const Number* past,
                    const Index* ancestry, float* output) {
  thread_local Scratch scratch;
  constexpr Index AHEAD = 3, STEPS_AT_ONCE = 16;
  const Index depth = width / heads;
  const float scale = 1 / std::sqrt(float(depth));
  const auto row = [&](Index step) { return past + ancestry[step] * 2 * width; };
  float* weights = scratch.get(heads * steps);
  for (Index step = 0; step < steps; ++step) {
    const Number *key = row(step), *ahead = row(std::min(step + AHEAD, steps - 1));
    for (Index head = 0, at = 0; head < heads; ++head, at += depth) {
      for (Index i = at; i < at + depth; i += 64 / sizeof(Number))
        __builtin_prefetch(ahead + i), __builtin_prefetch(ahead + width + i, 0, 2);
      weights[head * steps + step] = dot(query + at, key + at, depth) * scale;
    }
  }
  for (Index head = 0; head < heads; ++head) softmax(weights + head * steps, steps);
  std::fill_n(output, width, 0.f);
  // A few whole rows at a time: the same column of many rows would share one set of the cache.
  for (Index first = 0; first < steps; first += STEPS_AT_ONCE)
    for (Index head = 0, at = 0; head < heads; ++head, at += depth) {
      const auto value = [&](Index step) { return row(first + step) + width + at; };
      add_weighted(std::min(STEPS_AT_ONCE, steps - first), depth, weights + head * steps + first,
                   value, output + at);
    }
}

}  // namespace graphsum
