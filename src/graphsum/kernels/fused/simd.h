// Vectors of floats as wide as this CPU has them, and the threads that share the work.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

// Any width compiles on any CPU, so the tests set it with -D.
#ifndef GRAPHSUM_LANES
#if defined(__AVX512F__)
#define GRAPHSUM_LANES 16
#elif defined(__AVX__)
#define GRAPHSUM_LANES 8
#else
#define GRAPHSUM_LANES 4
#endif
#endif

#if defined(__AVX512F__) && GRAPHSUM_LANES == 16
#define GRAPHSUM_MASKED_MOVES
#include <immintrin.h>
#endif

namespace graphsum {

using Index = int64_t;

constexpr int LANES = GRAPHSUM_LANES, REGISTERS = LANES == 16 ? 32 : 16;

constexpr float LOWEST = -1e30f;

using Floats = float __attribute__((vector_size(4 * LANES)));
using Bits = uint32_t __attribute__((vector_size(4 * LANES)));

// For any address. A memcpy would do too, but GCC splits it and goes through the stack.
struct __attribute__((packed, may_alias)) Unaligned {
  Floats value;
};

inline Floats splat(float value) { return value - Floats{}; }
inline Floats load(const float* from) { return reinterpret_cast<const Unaligned*>(from)->value; }
inline void store(float* to, Floats value) { reinterpret_cast<Unaligned*>(to)->value = value; }

// At most `count` lanes from memory, and `rest` in the others.
inline Floats load(const float* from, Index count, float rest) {
  if (count >= LANES) return load(from);
#ifdef GRAPHSUM_MASKED_MOVES
  return _mm512_mask_loadu_ps(splat(rest), (1 << count) - 1, from);
#else
  Floats value = splat(rest);
  for (int lane = 0; lane < count; ++lane) value[lane] = from[lane];
  return value;
#endif
}

inline void store(float* to, Floats value, Index count) {
  if (count >= LANES) return store(to, value);
#ifdef GRAPHSUM_MASKED_MOVES
  _mm512_mask_storeu_ps(to, (1 << count) - 1, value);
#else
  for (int lane = 0; lane < count; ++lane) to[lane] = value[lane];
#endif
}

template <uint32_t... Lane>
using Lanes = std::integer_sequence<uint32_t, Lane...>;
constexpr auto EACH_LANE = std::make_integer_sequence<uint32_t, LANES>();

template <uint32_t... Lane>
constexpr Bits numbered(Lanes<Lane...>) {
  return Bits{Lane...};
}
constexpr Bits LANE_NUMBERS = numbered(EACH_LANE);

// The lanes of `b` are numbered after those of `a`.
template <uint32_t... Lane>
Floats shuffle(Floats a, Floats b) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Lane...);
#else
  return __builtin_shuffle(a, b, Bits{Lane...});
#endif
}

template <int Half = LANES / 2, class Combine, uint32_t... Lane>
float reduce_lanes(Floats value, Combine combine, Lanes<Lane...> lanes) {
  if constexpr (Half == 0)
    return value[0];
  else
    return reduce_lanes<Half / 2>(combine(value, shuffle<(Lane ^ Half)...>(value, value)), combine,
                                  lanes);
}

inline Floats larger(Floats a, Floats b) { return a > b ? a : b; }

inline float lane_sum(Floats value) {
  return reduce_lanes(
      value, [](Floats a, Floats b) { return a + b; }, EACH_LANE);
}

inline float lane_max(Floats value) {
  return reduce_lanes(
      value, [](Floats a, Floats b) { return larger(a, b); }, EACH_LANE);
}

// For x <= 0, to about one part in 1e7. Below -60 it is 0, which keeps denormals out.
inline Floats exp(Floats x) {
  const float rounder = 12582912.f;  // adding 1.5 * 2^23 leaves an integer in the low bits
  Floats shifted = x * 1.44269504f + rounder, twos = shifted - rounder;
  Floats rest = x - twos * 0.693359375f + twos * 2.12194440e-4f, series = splat(1.f / 5040);
  for (float term : {1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 0.5f, 1.f, 1.f})
    series = series * rest + term;
  return x < -60.f ? Floats{} : series * (Floats)(((Bits)shifted + 127) << 23);
}

inline Floats tanh(Floats x) {
  const Floats decay = exp(-2 * larger(x, -x)), size = (1 - decay) / (1 + decay);
  return x < 0 ? -size : size;
}

inline float highest_of(const float* values, Index count) {
  Floats highest = splat(LOWEST);
  for (Index i = 0; i < count; i += LANES)
    highest = larger(highest, load(values + i, count - i, LOWEST));
  return lane_max(highest);
}

inline float dot(const float* a, const float* b, Index count) {
  Floats sum{};
  for (Index i = 0; i < count; i += LANES)
    sum += load(a + i, count - i, 0) * load(b + i, count - i, 0);
  return lane_sum(sum);
}

// In place, to a sum of `weight`.
inline void softmax(float* values, Index count, float weight = 1) {
  const float highest = highest_of(values, count);
  Floats total{};
  for (Index i = 0; i < count; i += LANES) {
    const Floats value = exp(load(values + i, count - i, LOWEST) - highest);
    store(values + i, value, count - i);
    total += value;
  }
  const float scale = weight / lane_sum(total);
  for (Index i = 0; i < count; i += LANES)
    store(values + i, load(values + i, count - i, 0) * scale, count - i);
}

// output = the sum of weights[r] * row(r). Two sums take turns, so that neither waits for itself.
template <class Row>
void weighted_sum(Index rows, Index width, const float* weights, const Row& row, float* output) {
  for (Index i = 0; i < width; i += LANES) {
    Floats sum{}, other{};
    for (Index r = 0; r < rows; ++r) {
      sum += weights[r] * load(row(r) + i, width - i, 0);
      std::swap(sum, other);
    }
    store(output + i, sum + other, width - i);
  }
}

// A mask that is a hash of each element's number, so the backward pass can make it again.
struct Dropout {
  uint32_t seed, threshold;
  float scale;

  Dropout(uint32_t seed, float rate)
      : seed(seed), threshold(double(rate) * 4294967295.0), scale(1 / (1 - rate)) {}

  explicit operator bool() const { return threshold != 0; }

  // 0 or `scale`, for the elements from number `first` on.
  Floats factors(uint32_t first) const {
    auto hash = ((LANE_NUMBERS + first) * 0x9E3779B1u) ^ seed;
    hash = (hash ^ (hash >> 16)) * 0x7FEB352Du;
    hash = (hash ^ (hash >> 15)) * 0x846CA68Bu;
    return hash >= threshold ? splat(scale) : Floats{};
  }
};

inline Index divide_up(Index count, Index size) { return (count + size - 1) / size; }
inline Index round_up(Index count, Index size) { return divide_up(count, size) * size; }

inline int threads = 1;

// One compiled copy serves one thread and many: two copies can round differently, by where the
// compiler fuses a multiplication with an addition.
template <class Task>
#if __has_attribute(noclone)
__attribute__((noclone))
#endif
__attribute__((noinline)) void
run_task(const Task& task, Index index) {
  task(index);
}

// Each task writes its own outputs, so results do not depend on the number of threads.
template <class Task>
void parallel_for(Index count, const Task& task) {
  if (count <= 1 || threads == 1) {
    for (Index index = 0; index < count; ++index) run_task(task, index);
    return;
  }
  // Not schedule(dynamic), for which a new Clang needs more than Paddle's OpenMP runtime has.
  std::atomic<Index> next{0};
#pragma omp parallel num_threads(threads)
  for (Index index = next++; index < count; index = next++) run_task(task, index);
}

// task(first, end) over [0, count), in pieces of `size`.
template <class Task>
void parallel_ranges(Index count, Index size, const Task& task) {
  if (count == 0) return;
  parallel_for(divide_up(count, size),
               [&](Index piece) { task(piece * size, std::min(count, (piece + 1) * size)); });
}

// Memory that a thread keeps from call to call, aligned to a cache line.
class Scratch {
 public:
  float* get(Index count) {
    if (Index(floats_.size()) < count + 16) floats_.resize(count + 16);
    return reinterpret_cast<float*>(round_up(reinterpret_cast<intptr_t>(floats_.data()), 64));
  }

  float* zeros(Index count) {
    float* start = get(count);
    std::fill_n(start, count, 0.f);
    return start;
  }

 private:
  std::vector<float> floats_;
};

}  // namespace graphsum
