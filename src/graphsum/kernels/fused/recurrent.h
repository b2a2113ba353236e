// An LSTM's recurrence and additive attention, whose portable forms are many small operations.
#pragma once

#include "matmul.h"

namespace graphsum {

// A step's record is its hidden state, its cell, and then its four gates after their activations.
struct Lstm {
  static constexpr Index RECORD = 6;  // widths

  Index rows, steps, width;
  const float *weight, *first_hidden, *first_cell;  // [width, 4 width]; [rows, width]

  Index stride() const { return steps * RECORD * width; }

  Matrix before(const float* records, Index step, Index part) const {
    if (step == 0) return {part ? first_cell : first_hidden, width};
    return {records + ((step - 1) * RECORD + part) * width, stride()};
  }

  // body(first row, number of rows): rows do not meet, so each thread takes its own through time.
  template <class Body>
  void for_each_share(const Body& body) const {
    parallel_ranges(rows, divide_up(rows, threads),
                    [&](Index first, Index end) { body(first, end - first); });
  }

  void forward(const float* inputs, float* records) const {
    thread_local Scratch scratch;
    const Weights packed = pack_weights(width, 4 * width, {weight, 4 * width}, scratch);
    for_each_share([&](Index first, Index count) {
      for (Index step = 0; step < steps; ++step) {
        const Output now = Output{records + step * RECORD * width, stride()}.from(first);
        const Matrix given{inputs + (first * steps + step) * 4 * width, steps * 4 * width};
        copy(count, 4 * width, 4 * width, given, now.from(0, 2 * width));
        product_block(count, 0, 4 * width, width, before(records, step, 0).from(first), packed,
                      now.from(0, 2 * width), {nullptr, true});
        for (Index row = 0; row < count; ++row)
          activate(now.row(row), before(records, step, 1).from(first + row).data);
      }
    });
  }

  // `d_inputs` is [rows, steps, 4 width]. The last two hold the running gradients, and end as
  // those of the first state.
  void backward(const float* records, const float* d_records, float* d_inputs, float* d_weight,
                float* d_hidden, float* d_cell) const {
    thread_local Scratch scratches[2];
    const Matrix transposed = Matrix{weight, 4 * width}.transposed();
    const Weights packed = pack_weights(4 * width, width, transposed, scratches[0]);
    const Output earlier{scratches[1].get(rows * steps * width), width};
    std::fill_n(d_hidden, rows * width, 0.f), std::fill_n(d_cell, rows * width, 0.f);
    for_each_share([&](Index first, Index count) {
      for (Index step = steps; step-- > 0;) {
        for (Index row = first; row < first + count; ++row) {
          const Index at = row * steps + step;
          activate_backward(records + at * RECORD * width, d_records + at * RECORD * width,
                            before(records, step, 1).from(row).data, d_hidden + row * width,
                            d_cell + row * width, d_inputs + at * 4 * width);
          std::copy_n(before(records, step, 0).from(row).data, width, earlier.row(at));
        }
        const Matrix d_gates{d_inputs + (first * steps + step) * 4 * width, steps * 4 * width};
        product_block(count, 0, width, 4 * width, d_gates, packed,
                      {d_hidden + first * width, width}, {});
      }
    });
    product(width, 4 * width, rows * steps, earlier.read().transposed(), {{d_inputs, 4 * width}},
            {d_weight, 4 * width});
  }

  void activate(float* record, const float* old_cell) const {
    for (Index i = 0; i < width; i += LANES) {
      const auto part = [&](Index n) { return load(record + n * width + i, width - i, 0); };
      const Floats input = sigmoid(part(2)), forget = sigmoid(part(3) + 1), fresh = tanh(part(4));
      const Floats output = sigmoid(part(5));
      const Floats cell = forget * load(old_cell + i, width - i, 0) + input * fresh;
      const Floats parts[] = {output * tanh(cell), cell, input, forget, fresh, output};
      for (Index n = 0; n < RECORD; ++n) store(record + n * width + i, parts[n], width - i);
    }
  }

  void activate_backward(const float* record, const float* d_record, const float* old_cell,
                         const float* d_hidden, float* d_cell, float* d_gates) const {
    for (Index i = 0; i < width; i += LANES) {
      const auto part = [&](const float* from, Index n = 0) {
        return load(from + n * width + i, width - i, 0);
      };
      const Floats input = part(record, 2), forget = part(record, 3), fresh = part(record, 4);
      const Floats output = part(record, 5), squashed = tanh(part(record, 1));
      const Floats dh = part(d_hidden) + part(d_record);
      const Floats dc = part(d_cell) + part(d_record, 1) + dh * output * (1 - squashed * squashed);
      const Floats gates[] = {
          dc * fresh * input * (1 - input), dc * part(old_cell) * forget * (1 - forget),
          dc * input * (1 - fresh * fresh), dh * squashed * output * (1 - output)};
      for (Index n = 0; n < 4; ++n) store(d_gates + n * width + i, gates[n], width - i);
      store(d_cell + i, dc * forget, width - i);
    }
  }
};

// score[q, k] = energy · tanh(query[q] + key[k]), without the [queries, keys, width] in between.
struct Additive {
  Index batch, queries, keys, width;
  const float *query, *key, *energy;

  Floats squashed(Index q, Index k, Index i) const {
    const Index left = width - i;
    return tanh(load(query + q * width + i, left, 0) + load(key + k * width + i, left, 0));
  }

  void forward(float* scores) const {
    parallel_for(batch * queries, [&](Index q) {
      for (Index k = 0; k < keys; ++k) {
        Floats sum{};
        for (Index i = 0; i < width; i += LANES)
          sum += load(energy + i, width - i, 0) * squashed(q, q / queries * keys + k, i);
        scores[q * keys + k] = lane_sum(sum);
      }
    });
  }

  // Each task takes one vector of the width, so no two write to one place.
  void backward(const float* d_scores, float* d_query, float* d_key, float* d_energy) const {
    parallel_ranges(width, LANES, [&](Index i, Index end) {
      const Floats weight = load(energy + i, end - i, 0);
      std::vector<Floats> key_parts(keys), d_keys(keys);
      Floats d_weight{};
      for (Index row = 0; row < batch; ++row) {
        for (Index k = 0; k < keys; ++k)
          key_parts[k] = load(key + (row * keys + k) * width + i, end - i, 0), d_keys[k] = Floats{};
        for (Index q = row * queries; q < (row + 1) * queries; ++q) {
          const Floats query_part = load(query + q * width + i, end - i, 0);
          Floats sum{};
          for (Index k = 0; k < keys; ++k) {
            const Floats value = tanh(query_part + key_parts[k]);
            const Floats inner = d_scores[q * keys + k] * (1 - value * value);
            d_weight += d_scores[q * keys + k] * value, sum += inner, d_keys[k] += inner;
          }
          store(d_query + q * width + i, sum * weight, end - i);
        }
        for (Index k = 0; k < keys; ++k)
          store(d_key + (row * keys + k) * width + i, d_keys[k] * weight, end - i);
      }
      store(d_energy + i, d_weight, end - i);
    });
  }
};

}  // namespace graphsum
