// Arithmetic on each element of a tensor.
#pragma once

#include "simd.h"

namespace graphsum {

// `size` numbers, of which each stands `repeats` times, and then all again.
struct Repeated {
  const float* data;
  Index size, repeats;
};

template <class Operation>
void combine_elements(Index count, const float* a, Repeated b, float* to, Operation operation) {
  const Index run = b.repeats == 1 ? b.size : b.repeats;
  for (Index first = 0; first < count; first += run) {
    const float same = b.data[first / b.repeats % b.size];
    if (b.repeats == 1)
      for (Index i = 0; i < run; ++i) to[first + i] = operation(a[first + i], b.data[i]);
    else
      for (Index i = 0; i < run; ++i) to[first + i] = operation(a[first + i], same);
  }
}

enum class Function { TANH, SIGMOID, LOG };

inline void apply_to_elements(Function function, Index count, const float* from, float* to) {
  if (function == Function::LOG) {
    std::transform(from, from + count, to, [](float x) { return std::log(x); });
    return;
  }
  for_each_vector(0, count, [&](Index at, Index lanes) {
    const Floats x = load(from + at, lanes, 0);
    store(to + at, function == Function::TANH ? tanh(x) : sigmoid(x), lanes);
  });
}

}  // namespace graphsum
