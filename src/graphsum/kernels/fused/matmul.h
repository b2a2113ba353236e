// Matrix products. Paddle's MKL runs at half speed on AMD, and slower still on the small and thin
// matrices of attention and decoding, so one register tile serves them all here.
#pragma once

#include "simd.h"

namespace graphsum {

struct Matrix {
  const float* data;
  Index row_stride, column_stride = 1;

  float at(Index row, Index column) const { return *from(row, column).data; }
  Matrix transposed() const { return {data, column_stride, row_stride}; }
  Matrix from(Index row, Index column = 0) const {
    return {data + row * row_stride + column * column_stride, row_stride, column_stride};
  }
};

struct Output {
  float* data;
  Index row_stride;

  float* row(Index index) const { return data + index * row_stride; }
  Output from(Index index, Index column = 0) const { return {row(index) + column, row_stride}; }
  Matrix read() const { return {data, row_stride}; }
};

constexpr int TILE_VECTORS = REGISTERS / 8, TILE_ROWS = 6;
constexpr Index PANEL = TILE_VECTORS * LANES;         // columns of B that are packed together
constexpr Index BLOCK_ROWS = 384, BLOCK_DEPTH = 256;  // a block of A stays in the L2 cache

// A right-hand side whose rows are contiguous, in floats or in halves.
template <class Number>
struct Stored {
  const Number* data;
  Index row_stride;

  Stored from(Index row, Index column) const {
    return {data + row * row_stride + column, row_stride};
  }
};

// C = start + A B, for as many rows as registers hold. It fetches `depth` times from `ahead`.
template <int Rows, int Vectors, class Right>
void tile(Index rows, Index depth, Matrix a, Right b, Matrix start, Output c, Ahead& later) {
  if constexpr (Rows > 1)
    if (rows < Rows) return tile<Rows - 1, Vectors>(rows, depth, a, b, start, c, later);
  Floats sums[Rows][Vectors], right[Vectors];
  Ahead ahead = later;  // in registers
#pragma GCC unroll 32
  for (int i = 0; i < Rows * Vectors; ++i)
    sums[i / Vectors][i % Vectors] =
        start.data ? load(start.from(i / Vectors).data + i % Vectors * LANES) : splat(0);
#pragma GCC unroll 4
  for (Index k = 0; k < depth; ++k) {
    ahead.fetch();
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) right[v] = load(b.data + k * b.row_stride + v * LANES);
#pragma GCC unroll 32
    for (int i = 0; i < Rows * Vectors; ++i)
      sums[i / Vectors][i % Vectors] += a.at(i / Vectors, k) * right[i % Vectors];
  }
#pragma GCC unroll 32
  for (int i = 0; i < Rows * Vectors; ++i)
    store(c.row(i / Vectors) + i % Vectors * LANES, sums[i / Vectors][i % Vectors]);
  later = ahead;
}

// body(first row, rows), a row lower where that avoids a very low last tile, which would be slow.
template <int Highest, class Body>
void for_each_tile(Index rows, const Body& body) {
  for (Index left = divide_up(rows, Highest), row = 0; left > 0; --left) {
    const Index height =
        rows - row > left * (Highest - 1) ? Highest : std::min<Index>(Highest - 1, rows - row);
    body(row, height);
    row += height;
  }
}

constexpr Matrix ZEROS{nullptr, 0, 0};

// C = start + A B. Rows of B, `start` and C are contiguous, in whole vectors.
template <int Vectors = TILE_VECTORS, class Right = Matrix>
void multiply(Index rows, Index columns, Index depth, Matrix a, Right b, Matrix start, Output c,
              Ahead ahead = {}) {
  constexpr int Rows = 2 * Vectors > TILE_VECTORS ? TILE_ROWS : 8;
  Index column = 0;
  for (; column + Vectors * LANES <= columns; column += Vectors * LANES)
    for_each_tile<Rows>(rows, [&](Index row, Index height) {
      tile<Rows, Vectors>(height, depth, a.from(row), b.from(0, column), start.from(row, column),
                          c.from(row, column), ahead);
    });
  if constexpr (Vectors > 1)
    if (column < columns)
      multiply<Vectors - 1>(rows, columns - column, depth, a, b.from(0, column),
                            start.from(0, column), c.from(0, column), ahead);
}

// C = A B, or C += A B.
inline void multiply(Index rows, Index columns, Index depth, Matrix a, Matrix b, Output c,
                     bool add) {
  multiply(rows, columns, depth, a, b, add ? c.read() : ZEROS, c);
}

// What `turns` fetches must each bring, so that all `bytes` arrive evenly. One brings a line.
inline Ahead spread(const void* first, Index bytes, Index turns) {
  return {first, std::min<Index>(4 * LINE, divide_up(bytes, std::max<Index>(turns, 1)))};
}

// The lanes of `a` and `b` in turn, from lane `First` of each.
template <uint32_t First, uint32_t... Lane>
Floats interleave(Floats a, Floats b, Lanes<Lane...>) {
  return shuffle<(First + Lane / 2 + Lane % 2 * LANES)...>(a, b);
}

// A square of vectors, transposed by interleaving its halves log2(LANES) times.
inline void transpose_square(Matrix from, Output to) {
  Floats rows[LANES], next[LANES];
  for (int i = 0; i < LANES; ++i) rows[i] = load(from.from(0, i).data);
#pragma GCC unroll 4
  for (int round = 1; round < LANES; round *= 2) {
#pragma GCC unroll 16
    for (int i = 0; i < LANES; ++i)
      next[i] = i % 2 ? interleave<LANES / 2>(rows[i / 2], rows[i / 2 + LANES / 2], EACH_LANE)
                      : interleave<0>(rows[i / 2], rows[i / 2 + LANES / 2], EACH_LANE);
#pragma GCC unroll 16
    for (int i = 0; i < LANES; ++i) rows[i] = next[i];
  }
  for (int i = 0; i < LANES; ++i) store(to.row(i), rows[i]);
}

// Copy into contiguous rows, with zeros from `columns` up to `padded`.
inline void copy(Index rows, Index columns, Index padded, Matrix from, Output to) {
  const Index whole_columns = columns / LANES * LANES;
  const Index whole_rows = from.column_stride == 1 ? rows : rows / LANES * LANES;
  if (from.column_stride == 1) {
    for (Index row = 0; row < rows; ++row)
      for (Index column = 0; column < whole_columns; column += LANES)
        store(to.row(row) + column, load(from.from(row).data + column));
  } else {
    for (Index column = 0; column < whole_columns; column += LANES)
      for (Index row = 0; row < whole_rows; row += LANES)
        transpose_square(from.from(row, column), to.from(row, column));
  }
  for (Index row = 0; row < rows; ++row)
    for (Index column = row < whole_rows ? whole_columns : 0; column < padded; ++column)
      to.row(row)[column] = column < columns ? from.at(row, column) : 0.f;
}

// C = start + A B for one panel of B. A last, narrow panel goes through scratch memory.
inline void multiply_panel(Index rows, Index columns, Index depth, Matrix a, Matrix panel,
                           Matrix start, Output c, Ahead ahead) {
  if (columns % LANES == 0) return multiply(rows, columns, depth, a, panel, start, c, ahead);
  thread_local Scratch scratch;
  const Output edge{scratch.zeros(rows * PANEL), PANEL};
  if (start.data) copy(rows, columns, columns, start, edge);
  multiply(rows, round_up(columns, LANES), depth, a, panel, edge, true);
  copy(rows, columns, columns, edge.read(), c);
}

// The right-hand side of a product: any matrix, or one already laid out as [panel, depth, PANEL].
struct Weights {
  Matrix matrix;
  bool packed = false;
};

inline void pack_panels(Index depth, Index columns, Matrix matrix, float* packed) {
  parallel_ranges(columns, PANEL, [&](Index first, Index end) {
    copy(depth, end - first, PANEL, matrix.from(0, first), {packed + first * depth, PANEL});
  });
}

inline Weights pack_weights(Index depth, Index columns, Matrix matrix, Scratch& scratch) {
  float* packed = scratch.get(depth * round_up(columns, PANEL));
  pack_panels(depth, columns, matrix, packed);
  return {{packed, columns}, true};
}

enum class Activation { NONE, RELU, GELU };

// What C holds before the product is added, and what is done to the sum.
struct Start {
  const float* bias = nullptr;  // one value a column; zeros when absent
  bool keep = false;            // leave C as it is
  Activation activation{};      // while the block is still in this core's cache
};

inline void activate(Activation activation, Index rows, Index columns, Output c) {
  if (activation == Activation::NONE) return;
  for (Index row = 0; row < rows; ++row)
    for (Index i = 0; i < columns; i += LANES) {
      const Floats value = load(c.row(row) + i, columns - i, 0);
      const Floats rectified = value <= 0 ? Floats{} : value;
      store(c.row(row) + i, activation == Activation::GELU ? gelu(value) : rectified, columns - i);
    }
}

inline void product_block(Index rows, Index first, Index end, Index depth, Matrix a, Weights b,
                          Output c, Start start) {
  thread_local Scratch a_scratch, b_scratch;
  for (Index k = 0; k == 0 || k < depth; k += BLOCK_DEPTH) {  // C starts even without any depth
    const Index span = std::min(BLOCK_DEPTH, depth - k);
    Matrix left = a.from(0, k);
    if (a.column_stride != 1) {
      const Output block{a_scratch.get(rows * (span + LANES)), span + LANES};
      copy(rows, span, span, left, block);
      left = block.read();
    }
    for (Index column = first; column < end; column += PANEL) {
      const Index columns = std::min(PANEL, end - column);
      const Output out = c.from(0, column), panel{b_scratch.get(span * PANEL), PANEL};
      const Matrix bias = start.bias ? Matrix{start.bias + column, 0} : ZEROS;
      Matrix right = panel.read();
      Ahead ahead;
      if (b.packed) {
        right.data = b.matrix.data + column * depth + k * PANEL;
        const float* next = column + PANEL < end
                                ? right.data + depth * PANEL
                                : b.matrix.data + first * depth + (k + span) * PANEL;
        ahead = spread(next, 4 * span * PANEL, divide_up(rows, TILE_ROWS) * span);
      } else {
        copy(span, columns, round_up(columns, LANES), b.matrix.from(k, column), panel);
      }
      multiply_panel(rows, columns, span, left, right, k || start.keep ? out.read() : bias, out,
                     ahead);
      if (k + span == depth) activate(start.activation, rows, columns, out);
    }
  }
}

// block(its first row, its rows, its first column, the end of its columns), on all threads.
template <class Block>
void share_product(Index rows, Index columns, Index depth, const Block& block) {
  if (rows == 0 || columns == 0) return;
  const Index workers = std::max<Index>(rows, 8) * columns * depth < 100'000 ? 1 : threads;
  const Index down = divide_up(rows, BLOCK_ROWS), height = divide_up(rows, down);
  const Index across = down % workers == 0 || down > 8 * workers ? 1 : workers;
  const Index width = round_up(divide_up(columns, across), PANEL);
  parallel_for(down * across, [&](Index task) {
    const Index row = task / across * height, first = task % across * width;
    if (row < rows && first < columns)
      block(row, std::min(height, rows - row), first, std::min(columns, first + width));
  });
}

// C = start + A B
inline void product(Index rows, Index columns, Index depth, Matrix a, Weights b, Output c,
                    Start start = {}) {
  share_product(rows, columns, depth, [&](Index row, Index height, Index first, Index end) {
    product_block(height, first, end, depth, a.from(row), b, c.from(row), start);
  });
}

inline void column_sums(Index rows, Index columns, Matrix from, float* sums) {
  parallel_ranges(columns, round_up(divide_up(columns, threads), PANEL),
                  [&](Index first, Index end) {
                    std::fill(sums + first, sums + end, 0.f);
                    for (Index row = 0; row < rows; ++row) {
                      const float* values = from.from(row).data;
#pragma omp simd
                      for (Index column = first; column < end; ++column)
                        sums[column] += values[column];
                    }
                  });
}

}  // namespace graphsum
