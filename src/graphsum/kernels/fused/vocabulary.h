// The softmax over the vocabulary, for the loss and for the search.
#pragma once

#include "matmul.h"

namespace graphsum {

// log(sum(exp)) of a row that arrives in pieces.
struct LogSumExp {
  float highest = LOWEST;
  double total = 0;

  void add(const float* values, Index count) {
    const float before = highest;
    highest = std::max(highest, highest_of(values, count));
    Floats sum{};
    for (Index i = 0; i < count; i += LANES)
      sum += exp(load(values + i, count - i, LOWEST) - highest);
    total = total * std::exp(before - highest) + lane_sum(sum);
  }

  float value() const { return highest + std::log(total); }
};

// The logits of all rows exist for only a slice of the vocabulary at a time.
struct Projection {
  static constexpr Index SLICE = 1024, STRIDE = SLICE + LANES, ROWS_A_TASK = 32;
  static constexpr Index RESULTS = 3;  // log p(label), mean log p, log of the normaliser

  Index rows, width, size;
  const float *states, *table, *bias;  // [rows, width], [size, width], [size]
  const Index* labels;

  // body(first id, number of ids, their logits)
  template <class Body>
  void for_each_slice(const Body& body) const {
    thread_local Scratch scratch;
    const Output logits{scratch.get(rows * STRIDE), STRIDE};
    for (Index first = 0; first < size; first += SLICE) {
      const Index count = std::min(SLICE, size - first);
      const Matrix columns = Matrix{table, width}.from(first).transposed();
      product(rows, count, width, {states, width}, {columns}, logits, {bias + first});
      body(first, count, logits);
    }
  }

  template <class Body>
  void for_each_row(const Body& body) const {
    parallel_ranges(rows, ROWS_A_TASK, [&](Index row, Index end) {
      for (; row < end; ++row) body(row);
    });
  }

  void forward(float* results) const {
    std::vector<LogSumExp> normalisers(rows);
    std::vector<float> at_label(rows), sums(rows);
    for_each_slice([&](Index first, Index count, Output logits) {
      for_each_row([&](Index row) {
        const float* values = logits.row(row);
        normalisers[row].add(values, count);
        Floats sum{};
        for (Index i = 0; i < count; i += LANES) sum += load(values + i, count - i, 0);
        sums[row] += lane_sum(sum);
        if (first <= labels[row] && labels[row] < first + count)
          at_label[row] = values[labels[row] - first];
      });
    });
    for (Index row = 0; row < rows; ++row) {
      float *result = results + row * RESULTS, normaliser = normalisers[row].value();
      result[0] = at_label[row] - normaliser, result[1] = sums[row] / size - normaliser;
      result[2] = normaliser;
    }
  }

  // A frozen table has no `d_table`.
  void backward(const float* results, const float* d_results, float* d_states, float* d_table,
                float* d_bias) const {
    for_each_slice([&](Index first, Index count, Output logits) {
      for_each_row([&](Index row) {  // turn the logits into their gradient
        const float *d = d_results + row * RESULTS, normaliser = results[row * RESULTS + 2];
        float* values = logits.row(row);
        for (Index i = 0; i < count; i += LANES) {
          const Floats p = exp(load(values + i, count - i, LOWEST) - normaliser);
          store(values + i, d[1] / size - p * (d[0] + d[1]));
        }
        if (first <= labels[row] && labels[row] < first + count)
          values[labels[row] - first] += d[0];
      });
      const Matrix d_logits = logits.read(), slice{table + first * width, width};
      product(rows, width, count, d_logits, {slice}, {d_states, width}, {nullptr, first > 0});
      if (d_table)
        product(count, width, rows, d_logits.transposed(), {{states, width}},
                {d_table + first * width, width});
      column_sums(rows, count, d_logits, d_bias + first);
    });
  }
};

// The `count` largest log-probabilities of one row, in falling order, without the id `banned`.
inline void top_log_probs(Index size, const float* logits, Index count, Index banned, float* top,
                          Index* ids) {
  constexpr Index PIECE = 512;
  std::fill_n(top, count, -INFINITY);
  std::fill_n(ids, count, 0);
  double total = 0;
  float highest = LOWEST;
  for (Index first = 0, end; first < size; first = end + (end == banned)) {
    end = std::min(first + PIECE, first <= banned ? banned : size);
    LogSumExp piece;
    piece.add(logits + first, end - first);
    const float before = highest;
    highest = std::max(highest, piece.highest);
    total = total * std::exp(before - highest) + piece.total * std::exp(piece.highest - highest);
    if (piece.highest <= top[count - 1]) continue;  // as nearly every piece does
    for (Index id = first; id < end; ++id) {
      if (!(logits[id] > top[count - 1])) continue;
      Index place = count - 1;
      for (; place > 0 && top[place - 1] < logits[id]; --place)
        top[place] = top[place - 1], ids[place] = ids[place - 1];
      top[place] = logits[id], ids[place] = id;
    }
  }
  for (Index place = 0; place < count; ++place) top[place] = top[place] - highest - std::log(total);
}

// log(generate * softmax(logits) + the weights `copy`, each at its source token's id)
inline void with_copies(Index size, Index tokens, const float* logits, float generate,
                        const float* copy, const Index* ids, float* output) {
  constexpr float TINY = 1e-30f;
  LogSumExp normalizer;
  normalizer.add(logits, size);
  const float shift = std::log(generate + TINY) - normalizer.highest - std::log(normalizer.total);
  for (Index i = 0; i < size; i += LANES)
    store(output + i, load(logits + i, size - i, 0) + shift, size - i);
  thread_local Scratch scratch;
  float* copied = scratch.zeros(size);
  for (Index token = 0; token < tokens; ++token) copied[ids[token]] += copy[token];
  for (const Index* id = ids; id < ids + tokens; ++id)
    if (const float weight = std::exchange(copied[*id], 0.f))
      output[*id] = std::log(std::exp(output[*id]) + weight);
}

}  // namespace graphsum
