// The operators over the vocabulary. Only `log_probs` has a gradient.
#pragma once

#include "../vocabulary.h"
#include "check.h"

namespace graphsum {

inline Projection checked_projection(const Check& check, In states, In table, In bias, In labels) {
  const Shape shape = check.float_rows("states", states);
  const Index width = shape.back(), size = check.floats("table", table, {ANY, width})[0];
  check.that(size > 0, "the table is empty");
  check.floats("bias", bias, {size});
  check.indices("labels", labels, Shape(shape.begin(), shape.end() - 1), size);
  return {rows(states), width, size, in(states), in(table), in(bias), ids(labels)};
}

inline Tensors log_probs(In states, In table, In bias, In labels, bool) {
  const Projection projection = checked_projection(Check("log_probs"), states, table, bias, labels);
  Tensor results = make(with_last(states.shape(), Projection::RESULTS));
  projection.forward(out(results));
  return {results};
}

inline Tensors log_probs_backward(In states, In table, In bias, In labels, In results, In d_results,
                                  bool table_trains) {
  const Check check("log_probs backward");
  const Projection projection = checked_projection(check, states, table, bias, labels);
  check.floats("gradient", d_results, results.shape());
  Tensors d{like(states), like(table), like(bias)};
  projection.backward(in(results), in(d_results), out(d[0]), table_trains ? out(d[1]) : nullptr,
                      out(d[2]));
  return d;
}

inline Shapes log_probs_shape(const Shape& states, const Shape&, const Shape&, const Shape&) {
  return {with_last(states, Projection::RESULTS)};
}

inline Tensors top(In logits, int count, bool bans, int banned) {
  const Check check("top");
  const Shape shape = check.float_rows("logits", logits);
  const Index size = shape.back();
  check.within("count", count, 1, size);
  if (bans) check.within("banned", banned, 0, size - 1);
  Tensor values = make(with_last(shape, count)), found = make(values.shape(), Type::INT64);
  parallel_for(rows(logits), [&](Index row) {
    top_log_probs(size, in(logits) + row * size, count, bans ? banned : -1,
                  out(values) + row * count, found.data<Index>() + row * count);
  });
  return {values, found};
}

inline Tensors mix_copies(In logits, In generate, In copy, In source) {
  const Check check("mix_copies");
  const Shape shape = check.floats("logits", logits, {ANY, ANY, ANY});
  const Index groups = shape[0], beams = shape[1], size = shape[2];
  check.floats("generate", generate, {groups, beams, 1});
  const Index tokens = check.floats("copy", copy, {groups, beams, ANY})[2];
  check.indices("ids", source, {groups, 1, tokens}, size);
  Tensor mixed = like(logits);
  parallel_for(groups * beams, [&](Index row) {
    with_copies(size, tokens, in(logits) + row * size, in(generate)[row], in(copy) + row * tokens,
                ids(source) + row / beams * tokens, out(mixed) + row * size);
  });
  return {mixed};
}

}  // namespace graphsum

PD_BUILD_OP(graphsum_log_probs)
    .Inputs({"States", "Table", "Bias", "Labels"})
    .Outputs({"Y"})
    .Attrs({"table_trains: bool"})
    .KERNEL(log_probs)
    .SHAPE(log_probs_shape)
    .TYPE(float32<T, T, T, T>);
PD_BUILD_GRAD_OP(graphsum_log_probs)
    .Inputs({"States", "Table", "Bias", "Labels", "Y", Grad("Y")})
    .Outputs({Grad("States"), Grad("Table"), Grad("Bias")})
    .Attrs({"table_trains: bool"})
    .KERNEL(log_probs_backward);

PD_BUILD_OP(graphsum_top)
    .Inputs({"Logits"})
    .Outputs({"Values", "Ids"})
    .Attrs({"count: int", "bans: bool", "banned: int"})
    .KERNEL(top);

PD_BUILD_OP(graphsum_mix_copies)
    .Inputs({"Logits", "Generate", "Copy", "Ids"})
    .Outputs({"Mixed"})
    .KERNEL(mix_copies);
