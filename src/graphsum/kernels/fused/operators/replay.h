// The operators that only a recorded step needs: arithmetic on elements, and the replay itself.
#pragma once

#include "../elements.h"
#include "check.h"

namespace graphsum {

// The axes of `other` that are not 1 must lie side by side, and end where NumPy would put them.
inline Tensors combine(In x, In other, bool multiplies) {
  const Check check("combine");
  const Shape shape = check.float_rows("states", x);
  check.stored("other", other, Type::FLOAT32);
  const Shape given = other.shape();
  check.that(given.size() <= shape.size(), "other is ", given, ", and states ", shape);
  Index repeats = 1, size = 1;
  auto own = shape.rbegin();
  for (auto axis = given.rbegin(); axis != given.rend() && size != other.numel(); ++axis, ++own) {
    const bool is_shared = *axis == 1 && size == 1;
    check.that(is_shared || *axis == *own, "other is ", given, ", and states ", shape);
    (is_shared ? repeats : size) *= *own;
  }
  Tensor y = like(x);
  if (size == 1) repeats = x.numel();
  perform([=, count = x.numel(), a = in(x), b = in(other), to = out(y)] {
    if (multiplies)
      combine_elements(count, a, {b, size, repeats}, to, std::multiplies<>());
    else
      combine_elements(count, a, {b, size, repeats}, to, std::plus<>());
  });
  return {y};
}

inline Tensors apply(In x, int function) {
  const Check check("apply");
  check.stored("states", x, Type::FLOAT32);
  check.within("function", function, 0, int(Function::LOG));
  Tensor y = like(x);
  perform([=, count = x.numel(), from = in(x), to = out(y)] {
    apply_to_elements(Function(function), count, from, to);
  });
  return {y};
}

// Paddle wants a tensor in, and one out.
inline Tensors replay(In any, int64_t address, int first, int end) {
  const auto& work = reinterpret_cast<const Recording*>(address)->work;
  for (int i = first; i < end; ++i) work.at(i)();
  return {make({0}, any.dtype())};
}

}  // namespace graphsum

PD_BUILD_OP(graphsum_combine)
    .Inputs({"X", "Other"})
    .Outputs({"Y"})
    .Attrs({"multiplies: bool"})
    .KERNEL(combine);

PD_BUILD_OP(graphsum_apply).Inputs({"X"}).Outputs({"Y"}).Attrs({"function: int"}).KERNEL(apply);

PD_BUILD_OP(graphsum_replay)
    .Inputs({"Any"})
    .Outputs({"Nothing"})
    .Attrs({"address: int64_t", "first: int", "end: int"})
    .KERNEL(replay);

extern "C" Recording* graphsum_new_recording() { return new Recording; }
extern "C" void graphsum_delete_recording(Recording* done) { delete done; }

// On this thread, until it is called with null. Returns how much work the recording holds.
extern "C" int graphsum_record(Recording* into) {
  const Recording* either = into ? into : recording;
  recording = into;
  return either ? either->work.size() : 0;
}
