// Self-attention for one more step of a hypothesis. Its past stays where it was first written:
// `ancestry` lists the rows, so a reordered beam copies no keys or values.
#pragma once

#include "simd.h"

namespace graphsum {

// A row of `past` is a key, then a value.
inline void attend_to_past(Index heads, Index width, Index steps, const float* query,
                           const float* past, const Index* ancestry, float* output) {
  thread_local Scratch scratch;
  const Index depth = width / heads, stride = round_up(steps, LANES);
  float* weights = scratch.get(heads * stride);
  std::fill_n(weights, heads * stride, LOWEST);
  const float scale = 1 / std::sqrt(float(depth));
  for (Index step = 0; step < steps; ++step) {
    const float* key = past + ancestry[step] * 2 * width;
    const float* ahead = past + ancestry[std::min(step + 2, steps - 1)] * 2 * width;
    for (Index head = 0; head < heads; ++head) {
      Wide::Floats sum{};
      for (Index i = head * depth, end = i + depth; i < end; i += LANES) {
        __builtin_prefetch(ahead + i), __builtin_prefetch(ahead + width + i);
        sum += Wide::load(query + i, end - i, 0) * Wide::load(key + i, end - i, 0);
      }
      weights[head * stride + step] = Wide::sum(sum) * scale;
    }
  }
  for (Index head = 0; head < heads; ++head) {
    float* own = weights + head * stride;
    const float highest = *std::max_element(own, own + steps);
    Wide::Floats total{};
    for (Index step = 0; step < steps; step += LANES) {
      const Wide::Floats value = Wide::exp(Wide::load(own + step) - highest);
      Wide::store(own + step, value);
      total += value;
    }
    const float inverse = 1 / Wide::sum(total);
    for (Index i = head * depth, end = i + depth; i < end; i += LANES) {
      Wide::Floats sum{};
      for (Index step = 0; step < steps; ++step)
        sum += own[step] * Wide::load(past + (ancestry[step] * 2 + 1) * width + i, end - i, 0);
      Wide::store(output + i, sum * inverse, end - i);
    }
  }
}

}  // namespace graphsum
