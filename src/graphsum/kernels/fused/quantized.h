// Products in 8-bit integers. Each column of the weights and each row of the states has one scale.
#pragma once

#include "matmul.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

namespace graphsum {

using Ints = int32_t __attribute__((vector_size(4 * LANES)));
using Bytes = uint8_t __attribute__((vector_size(LANES)));

// sums += in each lane, the four unsigned bytes of `a` times the four signed bytes of `b`.
inline Ints add_products(Ints sums, int32_t a, Ints b) {
  const Ints left = a - Ints{};
#if defined(__AVX512VNNI__) && GRAPHSUM_LANES == 16
  // As an intrinsic, GCC copies every sum before it adds to it.
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(left), "v"(b));
  return sums;
#elif defined(__AVXVNNI__) && GRAPHSUM_LANES == 8
  return (Ints)_mm256_dpbusd_avx_epi32((__m256i)sums, (__m256i)left, (__m256i)b);
#elif (defined(__AVX512BW__) && GRAPHSUM_LANES == 16) || (defined(__AVX2__) && GRAPHSUM_LANES == 8)
  // In 16 bits, since the instruction for bytes would saturate.
  using Shorts = int16_t __attribute__((vector_size(4 * LANES)));
#if GRAPHSUM_LANES == 16
  const auto pairs = [](Ints x, Shorts y) {
    return (Ints)_mm512_madd_epi16((__m512i)x, (__m512i)y);
  };
#else
  const auto pairs = [](Ints x, Shorts y) {
    return (Ints)_mm256_madd_epi16((__m256i)x, (__m256i)y);
  };
#endif
  return sums + pairs(left & 0xFF00FF, (Shorts)((Bits)b << 8) >> 8) +
         pairs(left >> 8 & 0xFF00FF, (Shorts)b >> 8);
#else
  for (int byte = 0; byte < 4; ++byte)
    sums += (left >> 8 * byte & 255) * ((Ints)((Bits)b << (24 - 8 * byte)) >> 24);
  return sums;
#endif
}

inline Ints rounded(Floats value) {
  const float rounder = 12582912.f;  // as in `exp`
  return (Ints)(value + rounder) - (Ints)splat(rounder);
}

// Weights are [panel, quads + 2, PANEL]: each number holds four depths of one column. The last two
// rows are the columns' scales, and what they gain from the 128 that makes the states unsigned.
constexpr Index QUANTIZED_EXTRA = 2;

inline void quantize_panels(Index depth, Index columns, Matrix matrix, float* packed) {
  const Index quads = divide_up(depth, 4);
  parallel_ranges(columns, PANEL, [&](Index first, Index end) {
    thread_local Scratch scratch;
    const Output panel{scratch.zeros(4 * quads * PANEL), PANEL};
    const Output to{packed + first * (quads + QUANTIZED_EXTRA), PANEL};
    copy(depth, end - first, PANEL, matrix.from(0, first), panel);
    for (Index lane = 0; lane < PANEL; lane += LANES) {
      Floats largest = splat(1e-30f);
      for (Index k = 0; k < depth; ++k) largest = larger(largest, abs(load(panel.row(k) + lane)));
      const Floats factor = 127 / largest;
      Ints total{};
      for (Index quad = 0; quad < quads; ++quad) {
        Bits bytes{};
        for (int byte = 0; byte < 4; ++byte) {
          const Ints value = rounded(load(panel.row(4 * quad + byte) + lane) * factor);
          total += value, bytes |= ((Bits)value & 255) << 8 * byte;
        }
        store(to.row(quad) + lane, (Floats)bytes);
      }
      store(to.row(quads) + lane, largest / 127);
      store(to.row(quads + 1) + lane, (Floats)(128 * total));
    }
  });
}

// Returns the row's scale. `bytes` has room for whole vectors.
inline float quantize_row(Index depth, const float* row, uint8_t* bytes) {
  Floats sizes = splat(1e-30f);
  for (Index k = 0; k < depth; k += LANES) sizes = larger(sizes, abs(load(row + k, depth - k, 0)));
  const float largest = lane_max(sizes), factor = 127 / largest;
  for (Index k = 0; k < depth; k += LANES) {
    const Bytes some =
        __builtin_convertvector(rounded(load(row + k, depth - k, 0) * factor) + 128, Bytes);
    __builtin_memcpy(bytes + k, &some, LANES);
  }
  return largest / 127;
}

struct QuantizedRows {
  using Quad = int32_t __attribute__((may_alias));
  const Quad* quads;
  Index stride;
  const float* scales;
};

template <int Rows = 6>
void quantized_tile(Index rows, Index columns, Index quads, QuantizedRows a, const float* panel,
                    const float* bias, Activation activation, Output c, const float* ahead) {
  if constexpr (Rows > 1)
    if (rows < Rows)
      return quantized_tile<Rows - 1>(rows, columns, quads, a, panel, bias, activation, c, ahead);
  constexpr int Vectors = TILE_VECTORS;
  Ints sums[Rows][Vectors] = {}, right[Vectors];
  for (Index k = 0; k < quads; ++k) {
    if (ahead) __builtin_prefetch(ahead + k * LINE, 0, 2);
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) right[v] = (Ints)load(panel + k * PANEL + v * LANES);
#pragma GCC unroll 32
    for (int i = 0; i < Rows * Vectors; ++i) {
      Ints& sum = sums[i / Vectors][i % Vectors];
      sum = add_products(sum, a.quads[i / Vectors * a.stride + k], right[i % Vectors]);
    }
  }
  const float *scales = panel + quads * PANEL, *offsets = scales + PANEL;
#pragma GCC unroll 32
  for (int i = 0; i < Rows * Vectors; ++i) {
    const Index row = i / Vectors, at = i % Vectors * LANES;
    if (at >= columns) continue;
    const Ints sum = sums[row][i % Vectors] - (Ints)load(offsets + at);
    const Floats value = __builtin_convertvector(sum, Floats) * (load(scales + at) * a.scales[row]);
    store(c.row(row) + at, value + load(bias + at, columns - at, 0), columns - at);
  }
  activate(activation, Rows, columns, c);
}

// C = activation(bias + A B), on all threads.
inline void quantized_product(Index rows, Index columns, Index depth, Matrix a, const float* packed,
                              Output c, const float* bias, Activation activation) {
  const Index quads = divide_up(depth, 4), stride = round_up(depth, 64) / 4 + LINE;
  const Index panel_size = (quads + QUANTIZED_EXTRA) * PANEL;
  share_product(rows, columns, depth / 4, [&](Index row, Index height, Index first, Index end) {
    thread_local Scratch scratch;  // for few rows, sharing them between threads would cost more
    float *bytes = scratch.get(height * (stride + 1)), *scales = bytes + height * stride;
    for (Index r = 0; r < height; ++r)
      scales[r] = quantize_row(depth, a.from(row + r).data, (uint8_t*)(bytes + r * stride));
    for (Index column = first; column < end; column += PANEL) {
      const float* panel = packed + column / PANEL * panel_size;
      for (Index r = 0; r < height; r += 6) {
        const QuantizedRows left{(QuantizedRows::Quad*)bytes + r * stride, stride, scales + r};
        quantized_tile(height - r, std::min(PANEL, end - column), quads, left, panel, bias + column,
                       activation, c.from(row + r, column),
                       part_to_fetch(panel + panel_size, r / 6, quads));
      }
    }
  });
}

}  // namespace graphsum
