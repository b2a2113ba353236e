// Vectors of floats as wide as this CPU has them, and the threads that share the work.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

namespace graphsum {

using Index = int64_t;

#if defined(__AVX512F__)
constexpr int LANES = 16, REGISTERS = 32;
#elif defined(__AVX__)
constexpr int LANES = 8, REGISTERS = 16;
#else
constexpr int LANES = 4, REGISTERS = 16;
#endif

constexpr float LOWEST = -1e30f;

template <class T, int N>
struct VectorOf {
  typedef T type __attribute__((vector_size(sizeof(T) * N)));
};

template <int N>
struct Simd {
  using Floats = typename VectorOf<float, N>::type;
  using Bits = typename VectorOf<uint32_t, N>::type;

  static Floats all(float value) { return value - Floats{}; }

  static Floats load(const float* from) {
    Floats value;
    std::memcpy(&value, from, sizeof value);
    return value;
  }

  static void store(float* to, Floats value) { std::memcpy(to, &value, sizeof value); }

  // The first `count` lanes from memory, and `rest` in the others.
  static Floats load(const float* from, Index count, float rest) {
    if (count >= N) return load(from);
    Floats value = all(rest);
    std::memcpy(&value, from, count * sizeof(float));
    return value;
  }

  static void store(float* to, Floats value, Index count) {
    if (count >= N) return store(to, value);
    std::memcpy(to, &value, count * sizeof(float));
  }

  static Floats max(Floats a, Floats b) { return a > b ? a : b; }

  static Bits lane_numbers() {
    Bits numbers{};
    for (int lane = 0; lane < N; ++lane) numbers[lane] = lane;
    return numbers;
  }

  static float sum(Floats value) {
    if constexpr (N == 2) {
      return value[0] + value[1];
    } else {
      typename Simd<N / 2>::Floats halves[2];
      std::memcpy(halves, &value, sizeof value);
      return Simd<N / 2>::sum(halves[0] + halves[1]);
    }
  }

  // For x <= 0, to about one part in 1e7. Below -60 it is 0, which keeps denormals out.
  static Floats exp(Floats x) {
    const float rounder = 12582912.f;  // adding 1.5 * 2^23 leaves an integer in the low bits
    Floats shifted = x * 1.44269504f + rounder, twos = shifted - rounder;
    Floats rest = x - twos * 0.693359375f + twos * 2.12194440e-4f, series = all(1.f / 5040);
    for (float term : {1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 0.5f, 1.f, 1.f})
      series = series * rest + term;
    return x < -60.f ? Floats{} : series * (Floats)(((Bits)shifted + 127) << 23);
  }
};

using Wide = Simd<LANES>;

// A mask that is a hash of each element's number, so the backward pass can make it again.
struct Dropout {
  uint32_t seed, threshold;
  float scale;

  Dropout(uint32_t seed, float rate)
      : seed(seed), threshold(double(rate) * 4294967295.0), scale(1 / (1 - rate)) {}

  explicit operator bool() const { return threshold != 0; }

  // 0 or `scale`, for N elements from number `first` on.
  template <int N>
  typename Simd<N>::Floats factors(uint32_t first) const {
    auto hash = ((Simd<N>::lane_numbers() + first) * 0x9E3779B1u) ^ seed;
    hash = (hash ^ (hash >> 16)) * 0x7FEB352Du;
    hash = (hash ^ (hash >> 15)) * 0x846CA68Bu;
    return hash >= threshold ? Simd<N>::all(scale) : typename Simd<N>::Floats{};
  }
};

inline Index divide_up(Index count, Index size) { return (count + size - 1) / size; }
inline Index round_up(Index count, Index size) { return divide_up(count, size) * size; }

inline int threads = 1;

// Each task writes its own outputs, so results do not depend on the number of threads.
template <class Task>
void parallel_for(Index count, const Task& task) {
  if (count == 1 || threads == 1) {
    for (Index index = 0; index < count; ++index) task(index);
    return;
  }
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (Index index = 0; index < count; ++index) task(index);
}

// task(first, end) over [0, count), in pieces of `size`.
template <class Task>
void parallel_ranges(Index count, Index size, const Task& task) {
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
