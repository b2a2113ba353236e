// Products in 8-bit integers. Each column of the weights and each row of the states has one scale.
#pragma once

#include "matmul.h"

namespace graphsum {

using Ints = int32_t __attribute__((vector_size(4 * LANES)));
using Bytes = uint8_t __attribute__((vector_size(LANES)));

#if (defined(__AVX512VNNI__) && GRAPHSUM_LANES == 16) || \
    (defined(__AVXVNNI__) && GRAPHSUM_LANES == 8)
#define GRAPHSUM_VNNI
constexpr int BYTE_ROWS = TILE_ROWS;
#else  // the products need registers of their own
constexpr int BYTE_ROWS = 4;
#endif

using Quad = int32_t __attribute__((may_alias));  // four bytes

// sums += in each lane, the eight unsigned bytes at `a` times the signed ones of `b` and `next`.
// Without VNNI, bytes 0, 1, 4, 5 add up in 16 bits, as do the others. The weights' scale sees to it
// that these sums cannot overflow.
inline Ints add_products(Ints sums, const Quad* a, Ints b, Ints next) {
  const Ints left = a[0] - Ints{}, next_left = a[1] - Ints{};
#if defined(GRAPHSUM_VNNI) && GRAPHSUM_LANES == 16
  // As an intrinsic, GCC copies every sum before it adds to it.
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(left), "v"(b));
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(next_left), "v"(next));
#elif defined(GRAPHSUM_VNNI)
  const __m256i half = _mm256_dpbusd_avx_epi32((__m256i)sums, (__m256i)left, (__m256i)b);
  sums = (Ints)_mm256_dpbusd_avx_epi32(half, (__m256i)next_left, (__m256i)next);
#elif defined(__AVX512BW__) && GRAPHSUM_LANES == 16
  const __m512i fours = _mm512_add_epi16(_mm512_maddubs_epi16((__m512i)left, (__m512i)b),
                                         _mm512_maddubs_epi16((__m512i)next_left, (__m512i)next));
  sums += (Ints)_mm512_madd_epi16(fours, _mm512_set1_epi16(1));
#elif defined(__AVX2__) && GRAPHSUM_LANES == 8
  const __m256i fours = _mm256_add_epi16(_mm256_maddubs_epi16((__m256i)left, (__m256i)b),
                                         _mm256_maddubs_epi16((__m256i)next_left, (__m256i)next));
  sums += (Ints)_mm256_madd_epi16(fours, _mm256_set1_epi16(1));
  asm("" : "+x"(sums));  // or GCC would begin all products before any sum, and run out of registers
#else
  for (int byte = 0; byte < 4; ++byte) {
    const auto weight = [&](Ints bytes) { return (Ints)((Bits)bytes << (24 - 8 * byte)) >> 24; };
    sums += (left >> 8 * byte & 255) * weight(b) + (next_left >> 8 * byte & 255) * weight(next);
  }
#endif
  return sums;
}

inline Ints rounded(Floats value) {
  const float rounder = 12582912.f;  // as in `exp`
  return (Ints)(value + rounder) - (Ints)splat(rounder);
}

// Weights are [panel, quads + 2, PANEL]: each number holds four depths of one column. The last two
// rows are the columns' scales, and what they gain from the 128 that makes the states unsigned.
constexpr Index QUANTIZED_EXTRA = 2;

// 255 * 128 fits in 16 bits, and rounding four weights adds at most 2.
constexpr float LARGEST_SUM = 126;

inline Index quads_of(Index depth) { return 2 * divide_up(depth, 8); }

// Of the weights of one sign that `add_products` adds up in 16 bits.
inline Floats largest_sum(Index quads, Matrix weights) {
  Floats largest = splat(1e-30f);
  for (Index first = 0; first < 4 * quads; first += first % 8 ? 6 : 2) {
    Floats positive{}, negative{};
    for (Index k : {0, 1, 4, 5}) {
      const Floats weight = load(weights.from(first + k).data);
      positive += larger(weight, Floats{}), negative += larger(-weight, Floats{});
    }
    largest = larger(largest, larger(positive, negative));
  }
  return largest;
}

inline void quantize_panels(Index depth, Index columns, Matrix matrix, float* packed) {
  const Index quads = quads_of(depth);
  parallel_ranges(columns, PANEL, [&](Index first, Index end) {
    thread_local Scratch scratch;
    const Output panel{scratch.zeros(4 * quads * PANEL), PANEL};
    const Output to{packed + first * (quads + QUANTIZED_EXTRA), PANEL};
    copy(depth, end - first, PANEL, matrix.from(0, first), panel);
    for (Index lane = 0; lane < PANEL; lane += LANES) {
      const Floats largest = largest_sum(quads, panel.read().from(0, lane));
      const Floats factor = LARGEST_SUM / largest;
      Ints total{};
      for (Index quad = 0; quad < quads; ++quad) {
        Bits bytes{};
        for (int byte = 0; byte < 4; ++byte) {
          const Ints value = rounded(load(panel.row(4 * quad + byte) + lane) * factor);
          total += value, bytes |= ((Bits)value & 255) << 8 * byte;
        }
        store(to.row(quad) + lane, (Floats)bytes);
      }
      store(to.row(quads) + lane, largest / LARGEST_SUM);
      store(to.row(quads + 1) + lane, (Floats)(128 * total));
    }
  });
}

// GCC would convert lane by lane.
inline Bytes low_bytes(Ints values) {
#if defined(__AVX2__) && GRAPHSUM_LANES == 8
  const __m128i halves = _mm_packus_epi32(_mm256_castsi256_si128((__m256i)values),
                                          _mm256_extracti128_si256((__m256i)values, 1));
  return (Bytes)_mm_cvtsi128_si64(_mm_packus_epi16(halves, halves));
#else
  return __builtin_convertvector(values, Bytes);
#endif
}

// Returns the row's scale. `bytes` has room for whole vectors.
inline float quantize_row(Index depth, const float* row, uint8_t* bytes) {
  Floats sizes = splat(1e-30f);
  for (Index k = 0; k < depth; k += LANES) sizes = larger(sizes, abs(load(row + k, depth - k, 0)));
  const float largest = lane_max(sizes), factor = 127 / largest;
  for (Index k = 0; k < depth; k += LANES) {
    const Bytes some = low_bytes(rounded(load(row + k, depth - k, 0) * factor) + 128);
    __builtin_memcpy(bytes + k, &some, LANES);
  }
  return largest / 127;
}

struct QuantizedRows {
  const Quad* quads;
  Index stride;
  const float* scales;
};

template <int Rows = BYTE_ROWS>
void quantized_tile(Index rows, Index columns, Index quads, QuantizedRows a, const float* weights,
                    const float* bias, Output c, Ahead& later) {
  if constexpr (Rows > 1)
    if (rows < Rows)
      return quantized_tile<Rows - 1>(rows, columns, quads, a, weights, bias, c, later);
  constexpr int Vectors = TILE_VECTORS;
  Ints sums[Rows][Vectors] = {}, right[2][Vectors];
  Ahead ahead = later;  // in registers
  for (Index k = 0; k < quads; k += 2) {
    ahead.fetch();
#pragma GCC unroll 8
    for (int i = 0; i < 2 * Vectors; ++i)
      right[i % 2][i / 2] = (Ints)load(weights + (k + i % 2) * PANEL + i / 2 * LANES);
#pragma GCC unroll 32
    for (int i = 0; i < Rows * Vectors; ++i) {
      const int row = i / Vectors, v = i % Vectors;
      sums[row][v] =
          add_products(sums[row][v], a.quads + row * a.stride + k, right[0][v], right[1][v]);
    }
  }
  later = ahead;
  const float *scales = weights + quads * PANEL, *offsets = scales + PANEL;
#pragma GCC unroll 32
  for (int i = 0; i < Rows * Vectors; ++i) {
    const Index row = i / Vectors, at = i % Vectors * LANES;
    if (at >= columns) continue;
    const Ints sum = sums[row][i % Vectors] - (Ints)load(offsets + at);
    const Floats value = __builtin_convertvector(sum, Floats) * (load(scales + at) * a.scales[row]);
    store(c.row(row) + at, value + load(bias + at, columns - at, 0), columns - at);
  }
}

// C = activation(bias + A B), on all threads.
inline void quantized_product(Index rows, Index columns, Index depth, Matrix a, const float* packed,
                              Output c, const float* bias, Activation activation) {
  const Index quads = quads_of(depth), stride = round_up(depth, 64) / 4 + LINE;
  const Index panel_size = (quads + QUANTIZED_EXTRA) * PANEL;
  share_product(rows, columns, depth / 4, [&](Index row, Index height, Index first, Index end) {
    thread_local Scratch scratch;  // for few rows, sharing them between threads would cost more
    float *bytes = scratch.get(height * (stride + 1)), *scales = bytes + height * stride;
    for (Index r = 0; r < height; ++r)
      scales[r] = quantize_row(depth, a.from(row + r).data, (uint8_t*)(bytes + r * stride));
    for (Index column = first; column < end; column += PANEL) {
      const float* panel = packed + column / PANEL * panel_size;
      const Index columns = std::min(PANEL, end - column);
      const Index tiles = divide_up(height, BYTE_ROWS);
      Ahead ahead = spread(panel + panel_size, 4 * panel_size, tiles * quads / 2);
      for_each_tile<BYTE_ROWS>(height, [&](Index r, Index count) {
        const QuantizedRows left{(Quad*)bytes + r * stride, stride, scales + r};
        quantized_tile(count, columns, quads, left, panel, bias + column, c.from(row + r, column),
                       ahead);
      });
      activate(activation, height, columns, c.from(row, column));
    }
  });
}

}  // namespace graphsum
