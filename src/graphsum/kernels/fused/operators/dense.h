// The operators for linear layers, layer normalisation and dropout.
#pragma once

#include "../quantized.h"
#include "../rows.h"
#include "check.h"

namespace graphsum {

inline Shape quantized_shape(Index inputs, Index outputs) {
  return {divide_up(outputs, PANEL), quads_of(inputs) + QUANTIZED_EXTRA, PANEL};
}

inline float* bits(In tensor) { return (float*)tensor.data<int32_t>(); }

// `weight` is [inputs, outputs], or what `pack` made of that.
inline Tensors affine(const Check& check, In x, In weight, In bias, Activation activation) {
  const Shape shape = check.float_rows("states", x);
  const Index inputs = shape.back(), outputs = check.floats("bias", bias, {ANY})[0];
  const bool packed = weight.defined() && rank(weight) == 3;
  const bool quantized = packed && weight.dtype() == Type::INT32;
  if (quantized)
    check.shaped("weight", weight, Type::INT32, quantized_shape(inputs, outputs));
  else
    check.floats("weight", weight,
                 packed ? Shape{divide_up(outputs, PANEL), inputs, PANEL} : Shape{inputs, outputs});
  check.that(outputs > 0, "there are no outputs");
  Tensor y = make(with_last(shape, outputs));
  const Matrix states{in(x), inputs};
  const Output to{out(y), outputs};
  const float *weights = quantized ? bits(weight) : in(weight), *start = in(bias);
  perform([=, count = rows(x)] {
    if (quantized)
      quantized_product(count, outputs, inputs, states, weights, to, start, activation);
    else
      product(count, outputs, inputs, states, {{weights, outputs}, packed}, to,
              {start, false, activation});
  });
  return {y};
}

inline Tensors linear(In x, In weight, In bias) {
  return affine(Check("linear"), x, weight, bias, Activation::NONE);
}

// For decoding: these two have no gradient.
inline Tensors linear_relu(In x, In weight, In bias) {
  return affine(Check("linear_relu"), x, weight, bias, Activation::RELU);
}

inline Tensors linear_gelu(In x, In weight, In bias) {
  return affine(Check("linear_gelu"), x, weight, bias, Activation::GELU);
}

inline Tensors linear_backward(In x, In weight, In bias, In dy) {
  const Check check("linear backward");
  const Index inputs = last(x), outputs = bias.numel();
  check.that(rank(weight) == 2, "a packed weight has no gradient");
  check.floats("gradient", dy, with_last(x.shape(), outputs));
  const Matrix incoming{in(dy), outputs};
  Tensor dx = like(x), d_weight = like(weight), d_bias = like(bias);
  product(rows(x), inputs, outputs, incoming, {Matrix{in(weight), outputs}.transposed()},
          {out(dx), inputs});
  product(inputs, outputs, rows(x), Matrix{in(x), inputs}.transposed(), {incoming},
          {out(d_weight), outputs});
  column_sums(rows(x), outputs, incoming, out(d_bias));
  return {dx, d_weight, d_bias};
}

inline Shapes linear_shape(const Shape& x, const Shape&, const Shape& bias) {
  Check("linear").that(bias.size() == 1, "bias is ", bias, ", not ", Shape{ANY});
  return {with_last(x, bias[0])};
}

inline Tensors pack(In weight, bool transposed, bool quantized) {
  const Shape shape = Check("pack").floats("weight", weight, {ANY, ANY});
  const Index inputs = shape[transposed], outputs = shape[!transposed];
  const Matrix stored{in(weight), shape[1]}, matrix = transposed ? stored.transposed() : stored;
  if (quantized) {
    Tensor packed = make(quantized_shape(inputs, outputs), Type::INT32);
    quantize_panels(inputs, outputs, matrix, bits(packed));
    return {packed};
  }
  Tensor packed = make({divide_up(outputs, PANEL), inputs, PANEL});
  pack_panels(inputs, outputs, matrix, out(packed));
  return {packed};
}

inline Tensors norm(In x, In weight, In bias, float epsilon) {
  const Check check("norm");
  const Index width = check.float_rows("states", x).back();
  check.floats("weight", weight, {width});
  check.floats("bias", bias, {width});
  Tensor y = like(x);
  perform(std::bind(layer_norm, rows(x), width, in(x), in(weight), in(bias), epsilon, out(y)));
  return {y};
}

inline Tensors norm_backward(In x, In weight, In bias, In dy, float epsilon) {
  Check("norm backward").floats("gradient", dy, x.shape());
  Tensor dx = like(x), d_weight = like(weight), d_bias = like(bias);
  layer_norm_backward(rows(x), last(x), in(x), in(weight), in(dy), epsilon, out(dx), out(d_weight),
                      out(d_bias));
  return {dx, d_weight, d_bias};
}

inline Tensors gated(const Check& check, In x, const Tensor* gate, In seed, float rate) {
  check.stored("states", x, Type::FLOAT32);
  if (gate) check.floats("gate", *gate, x.shape());
  const Dropout dropout = check.dropout(seed, rate);
  Tensor y = like(x);
  gated_dropout(x.numel(), in(x), gate ? in(*gate) : nullptr, dropout, out(y));
  return {y};
}

inline Tensors drop(In x, In seed, float rate) {
  return gated(Check("drop"), x, nullptr, seed, rate);
}

inline Tensors relu_drop(In x, In seed, float rate) {
  return gated(Check("relu_drop"), x, &x, seed, rate);
}

inline Tensors relu_drop_backward(In dy, In y, In seed, float rate) {
  return gated(Check("relu_drop backward"), dy, &y, seed, rate);
}

}  // namespace graphsum

PD_BUILD_OP(graphsum_linear)
    .Inputs({"X", "Weight", "Bias"})
    .Outputs({"Y"})
    .KERNEL(linear)
    .SHAPE(linear_shape)
    .TYPE(float32<T, T, T>);
PD_BUILD_GRAD_OP(graphsum_linear)
    .Inputs({"X", "Weight", "Bias", Grad("Y")})
    .Outputs({Grad("X"), Grad("Weight"), Grad("Bias")})
    .KERNEL(linear_backward);

PD_BUILD_OP(graphsum_linear_relu)
    .Inputs({"X", "Weight", "Bias"})
    .Outputs({"Y"})
    .KERNEL(linear_relu);

PD_BUILD_OP(graphsum_linear_gelu)
    .Inputs({"X", "Weight", "Bias"})
    .Outputs({"Y"})
    .KERNEL(linear_gelu);

PD_BUILD_OP(graphsum_pack)
    .Inputs({"Weight"})
    .Outputs({"Packed"})
    .Attrs({"transposed: bool", "quantized: bool"})
    .KERNEL(pack);

PD_BUILD_OP(graphsum_norm)
    .Inputs({"X", "Weight", "Bias"})
    .Outputs({"Y"})
    .Attrs({"epsilon: float"})
    .KERNEL(norm)
    .SHAPE(first_shape<S, S>)
    .TYPE(float32<T, T, T>);
PD_BUILD_GRAD_OP(graphsum_norm)
    .Inputs({"X", "Weight", "Bias", Grad("Y")})
    .Attrs({"epsilon: float"})
    .Outputs({Grad("X"), Grad("Weight"), Grad("Bias")})
    .KERNEL(norm_backward);

PD_BUILD_OP(graphsum_drop)
    .Inputs({"X", "Seed"})
    .Outputs({"Y"})
    .Attrs({"rate: float"})
    .KERNEL(drop)
    .SHAPE(first_shape<S>)
    .TYPE(float32<T, T>);
PD_BUILD_GRAD_OP(graphsum_drop)
    .Inputs({Grad("Y"), "Seed"})
    .Attrs({"rate: float"})
    .Outputs({Grad("X")})
    .KERNEL(drop)
    .SHAPE(first_shape<S>)
    .TYPE(float32<T, T>);

PD_BUILD_OP(graphsum_relu_drop)
    .Inputs({"X", "Seed"})
    .Outputs({"Y"})
    .Attrs({"rate: float"})
    .KERNEL(relu_drop)
    .SHAPE(first_shape<S>)
    .TYPE(float32<T, T>);
PD_BUILD_GRAD_OP(graphsum_relu_drop)
    .Inputs({Grad("Y"), "Y", "Seed"})
    .Attrs({"rate: float"})
    .Outputs({Grad("X")})
    .KERNEL(relu_drop_backward)
    .SHAPE(first_shape<S, S>)
    .TYPE(float32<T, T, T>);
