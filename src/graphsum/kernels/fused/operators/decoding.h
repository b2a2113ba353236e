// The attention operators for decoding: no gradient, and never in a static graph.
#pragma once

#include "../cached.h"
#include "../padded.h"
#include "../segmented.h"
#include "attend.h"

namespace graphsum {

inline Type kept_type(bool halves) { return halves ? Type::BFLOAT16 : Type::FLOAT32; }
inline Type kept_type(In tensor) {
  return kept_type(tensor.defined() && tensor.dtype() == Type::BFLOAT16);
}

// body(the data of `tensor`, as floats or as halves)
template <class Body>
void with_numbers(In tensor, const Body& body) {
  void* data = const_cast<void*>(tensor.data());
  tensor.dtype() == Type::BFLOAT16 ? body((Half*)data) : body((float*)data);
}

// Writes this step's keys and values into `past`, at the rows that end `ancestry`.
inline Tensors attend_past(In query, In key, In value, In past, In ancestry, int heads) {
  const Check check("attend_past");
  const Shape shape = check.floats("query", query, {ANY, ANY, ANY});
  const Index hypotheses = shape[0] * shape[1], beams = shape[1], width = shape[2];
  check.head_width(width, heads);
  check.floats("key", key, shape);
  check.floats("value", value, shape);
  const Index capacity = check.shaped("past", past, kept_type(past), {ANY, 2 * width})[0];
  Tensor y = like(query);
  // The beams of a group share most of their past, so they stay on one thread when they can.
  const Index together = std::min(beams, divide_up(hypotheses, threads));
  with_numbers(past, [&](auto* kept) {
    using Number = std::remove_pointer_t<decltype(kept)>;
    perform([=, queries = in(query), keys = in(key), values = in(value), output = out(y)] {
      // It grows between the replays.
      const Index steps = check.indices("ancestry", ancestry, {hypotheses, ANY}, capacity)[1];
      check.that(steps > 0, "ancestry has no steps");
      const Index* ancestors = ids(ancestry);
      parallel_ranges(hypotheses, together, [&](Index first, Index end) {
        for (Index row = first; row < end; ++row) {
          Number* newest = kept + ancestors[(row + 1) * steps - 1] * 2 * width;
          convert(width, keys + row * width, newest);
          convert(width, values + row * width, newest + width);
        }
        PastAttention<Number>{end - first,
                              heads,
                              width,
                              steps,
                              queries + first * width,
                              kept,
                              ancestors + first * steps}
            .run(output + first * width);
      });
    });
  });
  return {y};
}

// Keys, scaled, and values as segmented.h wants them.
inline Tensors arrange_segments(In key, In value, int heads, bool halves) {
  const Check check("arrange_segments");
  const Shape shape = check.float_rows("key", key);
  check.floats("value", value, shape);
  const Index tokens = rows(key), width = shape.back(), depth = check.head_width(width, heads);
  const Index panels = divide_up(tokens, PANEL), padded = round_up(depth, LANES);
  Tensor keys = make({heads, panels, depth, PANEL}, kept_type(halves));
  Tensor values = make({heads, tokens, padded}, kept_type(halves));
  with_numbers(keys, [&](auto* all_keys) {
    auto* all_values = (decltype(all_keys))values.data();
    parallel_ranges(tokens, PANEL, [&](Index first, Index end) {
      thread_local Scratch scratch;
      float* panel = scratch.get(padded * PANEL);
      for (Index head = 0; head < heads; ++head) {
        const Index at = first * width + head * depth;
        copy(depth, end - first, PANEL, {in(key) + at, 1, width}, {panel, PANEL});
        for (Index i = 0; i < depth * PANEL; ++i) panel[i] *= 1 / std::sqrt(float(depth));
        convert(depth * PANEL, panel, all_keys + (head * panels * PANEL + first) * depth);
        copy(end - first, depth, padded, {in(value) + at, width}, {panel, padded});
        convert((end - first) * padded, panel, all_values + (head * tokens + first) * padded);
      }
    });
  });
  return {keys, values};
}

inline Tensors attend_segments(In query, In keys, In values,
                               const paddle::optional<Tensor>& weights, In lengths, In starts,
                               bool shifted) {
  const Check check("attend_segments");
  const Type type = kept_type(keys);
  const Shape arranged = check.shaped("keys", keys, type, {ANY, ANY, ANY, PANEL});
  const Index heads = arranged[0], depth = arranged[2];
  const Index tokens =
      check.shaped("values", values, type, {heads, ANY, round_up(depth, LANES)})[1];
  check.shaped("keys", keys, type, {heads, divide_up(tokens, PANEL), depth, PANEL});
  const Shape shape = check.floats("query", query, {ANY, ANY, heads * depth});
  const Index groups = shape[0], queries = shape[1];
  const Index segments = checked_segments(check, lengths, starts, groups, tokens);
  check.that(weights || shifted, "there are no weights");
  if (weights)
    check.floats(shifted ? "bias" : "weights", *weights, {groups, heads, queries, segments});
  Tensor y = like(query);
  with_numbers(keys, [&](auto* all_keys) {
    using Number = std::remove_pointer_t<decltype(all_keys)>;
    const SegmentedAttention<Number> attention{heads,
                                               depth,
                                               tokens,
                                               queries,
                                               segments,
                                               in(query),
                                               all_keys,
                                               (const Number*)values.data(),
                                               weights ? in(*weights) : nullptr,
                                               ids(lengths),
                                               ids(starts),
                                               shifted};
    // In the order of the keys in memory, so that each task can fetch for the next.
    const Index together = std::min(groups, divide_up(groups * heads, 2 * threads));
    perform([=, output = out(y)] {
      parallel_ranges(groups * heads, together, [&](Index task, Index end) {
        for (; task < end; ++task) attention.run(task % groups, task / groups, output);
      });
    });
  });
  return {y};
}

inline Tensors split_heads(In states, int heads) {
  const Check check("split_heads");
  const Shape shape = check.floats("states", states, {ANY, ANY, ANY});
  const Index length = shape[1], width = shape[2], depth = check.head_width(width, heads);
  Tensor split = make({shape[0], heads, length, depth});
  perform([=, batch = shape[0], from = in(states), to = out(split)] {
    for (Index row = 0; row < batch; ++row)
      for (Index head = 0; head < heads; ++head)
        copy(length, depth, depth, {from + row * length * width + head * depth, width},
             {to + (row * heads + head) * length * depth, depth});
  });
  return {split};
}

// Keys as padded.h wants them.
inline Tensors transpose_keys(In key) {
  const Shape shape = Check("transpose_keys").floats("key", key, {ANY, ANY, ANY, ANY});
  const Index keys = shape[2], depth = shape[3], span = round_up(keys, LANES);
  Tensor columns = make({shape[0], shape[1], depth, span});
  for (Index at = 0; at < shape[0] * shape[1]; ++at)
    copy(depth, keys, span, Matrix{in(key) + at * keys * depth, depth}.transposed(),
         {out(columns) + at * depth * span, span});
  return {columns};
}

inline Tensors attend_padded(In query, In key_columns, In value, In padding,
                             const paddle::optional<Tensor>& bias) {
  const Check check("attend_padded");
  const Shape shape = check.floats("value", value, {ANY, ANY, ANY, ANY});
  const Index groups = shape[0], heads = shape[1], keys = shape[2], depth = shape[3];
  check.floats("key", key_columns, {groups, heads, depth, round_up(keys, LANES)});
  const Index queries = check.floats("query", query, {groups, heads, ANY, depth})[2];
  const Shape scores{groups, heads, queries, keys};
  const PaddedAttention attention{heads,
                                  queries,
                                  keys,
                                  depth,
                                  in(query),
                                  in(key_columns),
                                  in(value),
                                  checked_bias(check, "padding", padding, scores),
                                  bias ? checked_bias(check, "bias", *bias, scores) : Bias{}};
  Tensor context = make({groups, queries, heads * depth}), weights = make(scores);
  perform([=, context = out(context), weights = out(weights)] {
    parallel_for(groups, [&](Index group) {
      for (Index head = 0; head < heads; ++head) attention.run(group, head, context, weights);
    });
  });
  return {context, weights};
}

inline Tensors relative_scores(In query, In key, In for_queries, In for_keys, int heads) {
  const Check check("relative_scores");
  const Shape shape = check.floats("query", query, {ANY, ANY, ANY});
  const Index length = shape[1], width = shape[2], depth = check.head_width(width, heads);
  check.floats("key", key, shape);
  check.floats("for_queries", for_queries, {2 * length, width});
  check.floats("for_keys", for_keys, {2 * length, width});
  Tensor y = make({shape[0], heads, length, length});
  parallel_for(shape[0] * heads, [&, all = out(y)](Index task) {
    thread_local Scratch scratch;
    const Index column = task % heads * depth, at = task / heads * length * width + column;
    const Output to{scratch.get(4 * length * length), 2 * length}, from = to.from(length);
    const auto by_distance = [&](In states, In table, Output scores) {
      product(length, 2 * length, depth, {in(states) + at, width}, {{in(table) + column, 1, width}},
              scores);
    };
    by_distance(query, for_queries, to), by_distance(key, for_keys, from);
    float* scores = all + task * length * length;
    for (Index a = 0; a < length; ++a)
      for (Index b = 0; b < length; ++b)
        *scores++ = to.row(a)[b - a + length - 1] + from.row(b)[a - b + length - 1];
  });
  return {y};
}

inline Tensors interpolate_rows(In matrix, In positions) {
  const Check check("interpolate_rows");
  const Shape stored = check.floats("matrix", matrix, {ANY, ANY, ANY});
  const Index batch = stored[0], height = stored[1], columns = stored[2];
  const Shape shape = check.floats("positions", positions, {batch, ANY, ANY, 1});
  const Index each = shape[1] * shape[2];
  Tensor found = make(with_last(shape, columns));
  perform([=, from = in(matrix), at = in(positions), to = out(found)] {
    for (Index row = 0; row < batch; ++row)
      for (Index i = row * each; i < (row + 1) * each; ++i)
        interpolate_row(height, columns, from + row * height * columns, at[i], to + i * columns);
  });
  return {found};
}

}  // namespace graphsum

PD_BUILD_OP(graphsum_attend_past)
    .Inputs({"Query", "Key", "Value", "Past", "Ancestry"})
    .Outputs({"Y"})
    .Attrs({"heads: int"})
    .KERNEL(attend_past);

PD_BUILD_OP(graphsum_arrange_segments)
    .Inputs({"Key", "Value"})
    .Outputs({"Keys", "Values"})
    .Attrs({"heads: int", "halves: bool"})
    .KERNEL(arrange_segments);

PD_BUILD_OP(graphsum_attend_segments)
    .Inputs({"Query", "Keys", "Values", paddle::Optional("Weights"), "Lengths", "Starts"})
    .Outputs({"Y"})
    .Attrs({"shifted: bool"})
    .KERNEL(attend_segments);

PD_BUILD_OP(graphsum_split_heads)
    .Inputs({"States"})
    .Outputs({"Split"})
    .Attrs({"heads: int"})
    .KERNEL(split_heads);

PD_BUILD_OP(graphsum_transpose_keys).Inputs({"Key"}).Outputs({"Columns"}).KERNEL(transpose_keys);

PD_BUILD_OP(graphsum_attend_padded)
    .Inputs({"Query", "KeyColumns", "Value", "Padding", paddle::Optional("Bias")})
    .Outputs({"Context", "Weights"})
    .KERNEL(attend_padded);

PD_BUILD_OP(graphsum_relative_scores)
    .Inputs({"Query", "Key", "ForQueries", "ForKeys"})
    .Outputs({"Scores"})
    .Attrs({"heads: int"})
    .KERNEL(relative_scores);

PD_BUILD_OP(graphsum_interpolate_rows)
    .Inputs({"Matrix", "Positions"})
    .Outputs({"Rows"})
    .KERNEL(interpolate_rows);
