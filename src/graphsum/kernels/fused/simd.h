// Vectors of floats as wide as this CPU has them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "threads.h"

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
#endif

#ifdef __AVX__
#include <immintrin.h>
#endif

namespace graphsum {

constexpr int LANES = GRAPHSUM_LANES, REGISTERS = LANES == 16 ? 32 : 16;

constexpr Index LINE = 16;  // floats in a cache line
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

// The upper half of a float, as bfloat16 has it. Keys and values can be kept so.
using Half = uint16_t;
using Halves = Half __attribute__((vector_size(2 * LANES)));

inline Floats load(const Half* from) {
  Halves halves;
  __builtin_memcpy(&halves, from, sizeof halves);
#ifdef GRAPHSUM_MASKED_MOVES  // GCC would widen each half of the vector alone
  return (Floats)((Bits)_mm512_maskz_cvtepu16_epi32(-1, (__m256i)halves) << 16);
#elif defined(__AVX2__) && GRAPHSUM_LANES == 8
  return (Floats)((Bits)_mm256_cvtepu16_epi32((__m128i)halves) << 16);
#else
  return (Floats)(__builtin_convertvector(halves, Bits) << 16);
#endif
}

inline void store(Half* to, Floats value) {
  const Halves halves = __builtin_convertvector(((Bits)value + 0x8000) >> 16, Halves);
  __builtin_memcpy(to, &halves, sizeof halves);
}

// At most `count` lanes from memory, and `rest` in the others.
inline Floats load(const float* from, Index count, float rest) {
  if (count >= LANES) return load(from);
#ifdef GRAPHSUM_MASKED_MOVES
  return _mm512_mask_loadu_ps(splat(rest), (1 << count) - 1, from);
#elif defined(__AVX__) && GRAPHSUM_LANES == 8
  const auto wanted = Floats{0, 1, 2, 3, 4, 5, 6, 7} < float(count);
  return wanted ? _mm256_maskload_ps(from, (__m256i)wanted) : splat(rest);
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

inline Floats load(const Half* from, Index count, float rest) {
  if (count >= LANES) return load(from);
  Floats value = splat(rest);
  for (int lane = 0; lane < count; ++lane) {
    const uint32_t bits = uint32_t(from[lane]) << 16;
    __builtin_memcpy((float*)&value + lane, &bits, sizeof bits);
  }
  return value;
}

inline void store(Half* to, Floats value, Index count) {
  if (count >= LANES) return store(to, value);
  Half whole[LANES];
  store(whole, value);
  std::copy_n(whole, count, to);
}

// body(first lane, lanes) over `count` numbers. Only the last call can be partial, and only its
// compiled copy pays for that.
template <class Body>
__attribute__((always_inline)) inline void for_each_vector(Index first, Index count,
                                                           const Body& body) {
  const Index end = first + count;
  for (; first + LANES <= end; first += LANES) body(first, LANES);
  if (first < end) body(first, end - first);
}

template <class Number>
void convert(Index count, const float* from, Number* to) {
  for (Index i = 0; i < count; i += LANES) store(to + i, load(from + i, count - i, 0), count - i);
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

inline Floats abs(Floats x) { return (Floats)((Bits)x & 0x7FFFFFFF); }

inline float lane_sum(Floats value) {
  return reduce_lanes(value, [](Floats a, Floats b) { return a + b; }, EACH_LANE);
}

inline float lane_max(Floats value) {
  return reduce_lanes(value, [](Floats a, Floats b) { return larger(a, b); }, EACH_LANE);
}

// Lane i of the result is the sum of the lanes of `vectors[i]`, which are used up.
template <int Half = LANES / 2, uint32_t... Lane>
__attribute__((always_inline)) inline Floats lane_sums(Floats* vectors, Lanes<Lane...> lanes) {
  if constexpr (Half == 0) {
    return vectors[0];
  } else {
    for (int i = 0; i < Half; ++i) {
      const Floats a = vectors[i], b = vectors[i + Half];
      const Floats others = shuffle<(Lane & Half ? Lane : Lane + LANES)...>(a, b);
      vectors[i] = shuffle<(Lane & Half ? Lane + LANES : Lane)...>(a, b) +
                   shuffle<(Lane ^ Half)...>(others, others);
    }
    return lane_sums<Half / 2>(vectors, lanes);
  }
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

inline Floats sigmoid(Floats x) { return 0.5f + 0.5f * tanh(0.5f * x); }

// With erfc by Abramowitz and Stegun's 7.1.26, to 1.5e-7.
inline Floats gelu(Floats x) {
  const Floats z = abs(x) * 0.70710678f, t = 1 / (1 + 0.3275911f * z);
  Floats series = splat(1.061405429f);
  for (float term : {-1.453152027f, 1.421413741f, -0.284496736f, 0.254829592f})
    series = series * t + term;
  const Floats tail = 0.5f * series * t * exp(-z * z);
  return x * (x < 0 ? tail : 1 - tail);
}

inline float highest_of(const float* values, Index count) {
  Floats highest = splat(LOWEST);
  for (Index i = 0; i < count; i += LANES)
    highest = larger(highest, load(values + i, count - i, LOWEST));
  return lane_max(highest);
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

// Memory that a loop fetches for later, `step` bytes at each turn, to overlap with its arithmetic.
struct Ahead {
  const void* at = &threads;  // any address that is mapped, or each fetch would search for it
  Index step = 0;

  void fetch() {
    __builtin_prefetch(at, 0, 2);
    at = reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(at) + step);
  }
};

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
