// The kernels trust their pointers and sizes, so each operator checks its inputs first. It must do
// so before any thread starts: an exception cannot leave a parallel region.
#pragma once

#include <sstream>

#include "paddle/common/enforce.h"
#include "tensors.h"

namespace graphsum {

constexpr Index ANY = -1;

inline std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  stream << '[';
  for (size_t axis = 0; axis < shape.size(); ++axis)
    stream << (axis ? ", " : "") << (shape[axis] == ANY ? "any" : std::to_string(shape[axis]));
  return stream << ']';
}

// A failure reaches Python as a ValueError. The checks of a shape return the actual one.
class Check {
 public:
  explicit Check(const char* operator_name) : operator_name_(operator_name) {}

  template <class... Parts>
  void that(bool holds, const Parts&... message) const {
    if (!holds) fail(message...);
  }

  Shape floats(const char* name, In tensor, const Shape& wanted) const {
    return shaped(name, tensor, Type::FLOAT32, wanted);
  }

  // Any number of axes, of which the last is not empty.
  Shape float_rows(const char* name, In tensor, Index width = ANY) const {
    stored(name, tensor, Type::FLOAT32);
    Shape shape = floats(name, tensor, with_last(Shape(std::max(rank(tensor), 1), ANY), width));
    that(shape.back() > 0, name, " is ", shape, ", with an empty last axis");
    return shape;
  }

  Shape integers(const char* name, In tensor, const Shape& wanted) const {
    return shaped(name, tensor, Type::INT64, wanted);
  }

  // Integers in [0, end).
  Shape indices(const char* name, In tensor, const Shape& wanted, Index end) const {
    Shape shape = integers(name, tensor, wanted);
    const Index *values = ids(tensor), count = tensor.numel();
    uint64_t signs = 0;  // no branch, so that the loop is vectorised
    for (Index i = 0; i < count; ++i) signs |= values[i] | (uint64_t(end - 1) - values[i]);
    if (signs >> 63)
      for (Index i = 0; i < count; ++i) within(name, values[i], 0, end - 1);
    return shape;
  }

  void within(const char* name, Index value, Index lowest, Index highest) const {
    that(lowest <= value && value <= highest, name, ": ", value, " is outside ", lowest, " to ",
         highest);
  }

  Index head_width(Index width, Index heads) const {
    that(heads > 0 && width > 0 && width % heads == 0, heads, " heads do not divide the width ",
         width);
    return width / heads;
  }

  Dropout dropout(In seed, float rate) const {
    integers("seed", seed, {1});
    that(0 <= rate && rate < 1, "rate: ", rate, " is outside [0, 1)");
    return {uint32_t(*ids(seed)), rate};
  }

  void stored(const char* name, In tensor, Type type) const {
    that(tensor.defined() && tensor.is_dense_tensor() &&
             (tensor.numel() == 0 || (tensor.initialized() && tensor.is_cpu())),
         name, " is not a dense tensor on the CPU");
    that(tensor.dtype() == type, name, " is ", tensor.dtype(), ", not ", type);
    that(tensor.numel() == 0 || tensor.is_contiguous(), name, " is not contiguous");
  }

  __attribute__((noinline)) Shape shaped(const char* name, In tensor, Type type,
                                         const Shape& wanted) const {
    stored(name, tensor, type);
    Shape shape = tensor.shape();
    const auto fits = [](Index size, Index want) { return want == ANY || size == want; };
    that(std::equal(shape.begin(), shape.end(), wanted.begin(), wanted.end(), fits), name, " is ",
         shape, ", not ", wanted);
    return shape;
  }

 private:
  template <class... Parts>
  [[noreturn]] __attribute__((noinline, cold)) void fail(const Parts&... message) const {
    std::ostringstream text;
    ((text << operator_name_ << ": ") << ... << message);
    throw common::enforce::EnforceNotMet(
        common::ErrorSummary(common::ErrorCode::INVALID_ARGUMENT, text.str()), "check.h", __LINE__);
  }

  const char* operator_name_;
};

}  // namespace graphsum
