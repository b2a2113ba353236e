// Paddle's tensors as pointers and sizes, and shorthands for registering an operator.
#pragma once

#include "../heap.h"
#include "../simd.h"
#include "paddle/phi/api/ext/op_meta_info.h"
#include "paddle/phi/api/include/api.h"
#include "paddle/phi/api/include/tensor_utils.h"
#include "recording.h"

namespace graphsum {

using paddle::Grad;
using paddle::Tensor;
using In = const Tensor&;
using Tensors = std::vector<Tensor>;
using Shape = std::vector<int64_t>;
using Shapes = std::vector<Shape>;
using Type = paddle::DataType;
using Types = std::vector<Type>;

inline const float* in(In tensor) { return tensor.data<float>(); }
inline const Index* ids(In tensor) { return tensor.data<Index>(); }
inline float* out(In tensor) { return const_cast<float*>(in(tensor)); }
inline int rank(In tensor) { return tensor.dims().size(); }
inline Index last(In tensor) { return tensor.dims()[rank(tensor) - 1]; }
inline Index rows(In tensor) { return tensor.numel() / last(tensor); }

inline Shape with_last(Shape shape, Index size) {
  if (!shape.empty()) shape.back() = size;
  return shape;
}

inline Tensor make(const Shape& shape, Type type = Type::FLOAT32) {
  if (recording) {  // whose operators give only floats
    const Index count = std::accumulate(shape.begin(), shape.end(), Index(1), std::multiplies<>());
    return paddle::from_blob(recording->blocks->take(count), shape, type, phi::DataLayout::NCHW,
                             paddle::CPUPlace(), [count, blocks = recording->blocks](void* data) {
                               blocks->give_back(count, (float*)data);
                             });
  }
  Tensor tensor = paddle::experimental::empty(shape, type, paddle::CPUPlace());
  advise_heap();
  return tensor;
}

inline Tensor like(In tensor) { return make(tensor.shape()); }
inline void clear(In tensor) { std::fill_n(out(tensor), tensor.numel(), 0.f); }

// Every operator with a gradient gives one float32 tensor, shaped like its first input unless said.
template <class... Others>
Shapes first_shape(const Shape& first, const Others&...) {
  return {first};
}
template <class... Inputs>
Types float32(const Inputs&...) {
  return {Type::FLOAT32};
}

}  // namespace graphsum

// Paddle registers operators only from the global namespace.
using namespace graphsum;
using S = Shape;
using T = Type;

#define KERNEL(function) SetKernelFn(PD_KERNEL(graphsum::function))
#define SHAPE(...) SetInferShapeFn(PD_INFER_SHAPE(__VA_ARGS__))
#define TYPE(...) SetInferDtypeFn(PD_INFER_DTYPE(__VA_ARGS__))
