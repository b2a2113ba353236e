// The operators of recurrent models, which run outside a static graph.
#pragma once

#include "../recurrent.h"
#include "check.h"

namespace graphsum {

inline Lstm checked_lstm(const Check& check, In inputs, In weight, In hidden, In cell) {
  const Shape state = check.floats("hidden", hidden, {ANY, ANY});
  const Index width = state[1],
              steps = check.floats("inputs", inputs, {state[0], ANY, 4 * width})[1];
  check.floats("weight", weight, {width, 4 * width});
  check.floats("cell", cell, state);
  return {state[0], steps, width, in(weight), in(hidden), in(cell)};
}

inline Tensors lstm(In inputs, In weight, In hidden, In cell) {
  const Lstm layer = checked_lstm(Check("lstm"), inputs, weight, hidden, cell);
  Tensor records = make({layer.rows, layer.steps, Lstm::RECORD * layer.width});
  layer.forward(in(inputs), out(records));
  return {records};
}

inline Tensors lstm_backward(In inputs, In weight, In hidden, In cell, In records, In d_records) {
  const Check check("lstm backward");
  const Lstm layer = checked_lstm(check, inputs, weight, hidden, cell);
  check.floats("gradient", d_records, records.shape());
  Tensors d{like(inputs), like(weight), like(hidden), like(cell)};
  layer.backward(in(records), in(d_records), out(d[0]), out(d[1]), out(d[2]), out(d[3]));
  return d;
}

inline Additive checked_additive(const Check& check, In query, In key, In energy) {
  const Shape shape = check.floats("query", query, {ANY, ANY, ANY});
  const Index keys = check.floats("key", key, {shape[0], ANY, shape[2]})[1];
  check.floats("energy", energy, {shape[2]});
  return {shape[0], shape[1], keys, shape[2], in(query), in(key), in(energy)};
}

inline Tensors additive(In query, In key, In energy) {
  const Additive all = checked_additive(Check("additive"), query, key, energy);
  Tensor scores = make({all.batch, all.queries, all.keys});
  all.forward(out(scores));
  return {scores};
}

inline Tensors additive_backward(In query, In key, In energy, In d_scores) {
  const Check check("additive backward");
  const Additive all = checked_additive(check, query, key, energy);
  check.floats("gradient", d_scores, {all.batch, all.queries, all.keys});
  Tensors d{like(query), like(key), like(energy)};
  all.backward(in(d_scores), out(d[0]), out(d[1]), out(d[2]));
  return d;
}

}  // namespace graphsum

PD_BUILD_OP(graphsum_lstm)
    .Inputs({"Inputs", "Weight", "Hidden", "Cell"})
    .Outputs({"Y"})
    .KERNEL(lstm);
PD_BUILD_GRAD_OP(graphsum_lstm)
    .Inputs({"Inputs", "Weight", "Hidden", "Cell", "Y", Grad("Y")})
    .Outputs({Grad("Inputs"), Grad("Weight"), Grad("Hidden"), Grad("Cell")})
    .KERNEL(lstm_backward);

PD_BUILD_OP(graphsum_additive).Inputs({"Query", "Key", "Energy"}).Outputs({"Y"}).KERNEL(additive);
PD_BUILD_GRAD_OP(graphsum_additive)
    .Inputs({"Query", "Key", "Energy", Grad("Y")})
    .Outputs({Grad("Query"), Grad("Key"), Grad("Energy")})
    .KERNEL(additive_backward);
