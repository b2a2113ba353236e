// Layer normalisation and dropout: one pass over memory each.
#pragma once

#include "matmul.h"

namespace graphsum {

constexpr Index ROWS_A_TASK = 128, ELEMENTS_A_TASK = 1 << 15;

struct Moments {
  float mean = 0, inverse_deviation;

  Moments(const float* row, Index width, float epsilon) {
    float total = 0, squares = 0;
#pragma omp simd reduction(+ : total)
    for (Index i = 0; i < width; ++i) total += row[i];
    mean = total / width;
#pragma omp simd reduction(+ : squares)
    for (Index i = 0; i < width; ++i) squares += (row[i] - mean) * (row[i] - mean);
    inverse_deviation = 1 / std::sqrt(squares / width + epsilon);
  }

  float normalise(float value) const { return (value - mean) * inverse_deviation; }
};

inline void layer_norm(Index rows, Index width, const float* input, const float* weight,
                       const float* bias, float epsilon, float* output) {
  parallel_ranges(rows, ROWS_A_TASK, [&](Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      const float* x = input + row * width;
      const Moments moments(x, width, epsilon);
#pragma omp simd
      for (Index i = 0; i < width; ++i)
        output[row * width + i] = moments.normalise(x[i]) * weight[i] + bias[i];
    }
  });
}

inline void layer_norm_backward(Index rows, Index width, const float* input, const float* weight,
                                const float* d_output, float epsilon, float* d_input,
                                float* d_weight, float* d_bias) {
  const Index tasks = divide_up(rows, ROWS_A_TASK);
  std::vector<float> partial_weight(tasks * width), partial_bias(tasks * width);
  parallel_ranges(rows, ROWS_A_TASK, [&](Index first, Index end) {
    const Index offset = first / ROWS_A_TASK * width;
    float *weight_sums = &partial_weight[offset], *bias_sums = &partial_bias[offset];
    for (Index row = first; row < end; ++row) {
      const float *x = input + row * width, *dy = d_output + row * width;
      const Moments moments(x, width, epsilon);
      float shift = 0, stretch = 0;
#pragma omp simd reduction(+ : shift, stretch)
      for (Index i = 0; i < width; ++i) {
        const float normal = moments.normalise(x[i]);
        shift += dy[i] * weight[i], stretch += dy[i] * weight[i] * normal;
        weight_sums[i] += dy[i] * normal, bias_sums[i] += dy[i];
      }
      shift /= width, stretch /= width;
#pragma omp simd
      for (Index i = 0; i < width; ++i)
        d_input[row * width + i] = moments.inverse_deviation *
                                   (dy[i] * weight[i] - shift - moments.normalise(x[i]) * stretch);
    }
  });
  column_sums(tasks, width, {partial_weight.data(), width}, d_weight);
  column_sums(tasks, width, {partial_bias.data(), width}, d_bias);
}

// output = dropout(input) where `gate` is positive or absent, and 0 elsewhere. With the input as
// its gate this is ReLU and dropout; with their output as the gate, their gradient.
inline void gated_dropout(Index count, const float* input, const float* gate, Dropout dropout,
                          float* output) {
  parallel_ranges(count, ELEMENTS_A_TASK, [&](Index first, Index end) {
    for (Index i = first; i < end; i += LANES) {
      Floats value = load(input + i, end - i, 0) * dropout.factors(i);
      if (gate) value = load(gate + i, end - i, 0) <= 0 ? Floats{} : value;
      store(output + i, value, end - i);
    }
  });
}

}  // namespace graphsum
