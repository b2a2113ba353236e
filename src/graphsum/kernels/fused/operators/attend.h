// The attention operator that has a gradient.
#pragma once

#include "../attention.h"
#include "check.h"

namespace graphsum {

// What the input `extra` holds: nothing, nothing, a bias, segments' weights, segments' shifts.
enum Kind { PLAIN, CAUSAL, BIASED, WEIGHTED, SHIFTED };

// Each axis of `bias` but the last may be 1.
inline Bias checked_bias(const Check& check, const char* name, In bias, const Shape& scores) {
  const Shape shape = check.floats(name, bias, {ANY, ANY, ANY, scores[3]});
  for (int axis = 0; axis < 3; ++axis)
    check.that(shape[axis] == 1 || shape[axis] == scores[axis], name, " is ", shape,
               ", which does not broadcast to ", scores);
  const auto stride = [&](int axis, Index size) { return shape[axis] == 1 ? 0 : size; };
  return {in(bias), stride(0, shape[1] * shape[2] * shape[3]), stride(1, shape[2] * shape[3]),
          stride(2, shape[3])};
}

inline Index total_of(const Index* counts, Index size) {
  return std::accumulate(counts, counts + size, Index(0));
}

// That each group's segments lie within the `keys` rows. Returns the number of segments a group.
inline Index checked_segments(const Check& check, In lengths, In starts, Index groups, Index keys) {
  const bool nested = lengths.defined() && rank(lengths) == 2;
  const Shape shape =
      check.indices("lengths", lengths, nested ? Shape{groups, ANY} : Shape{groups}, keys + 1);
  const Index segments = nested ? shape[1] : 1;
  check.that(segments > 0, "there are no segments");
  check.indices("starts", starts, {groups}, keys + 1);
  const Index *counts = ids(lengths), *first = ids(starts);
  for (Index group = 0; group < groups; ++group) {
    const Index end = first[group] + total_of(counts + group * segments, segments);
    check.that(end <= keys, "group ", group, " ends at key ", end, ", but there are ", keys);
  }
  return segments;
}

// Queries and keys are each packed, [rows, width], or padded, [groups, length, width].
inline Attention checked_attention(const Check& check, In query, In key, In value, In extra,
                                   In query_counts, In key_counts, In key_starts, In seed,
                                   int heads, int kind, float rate) {
  const Index width = check.float_rows("query", query).back();
  check.head_width(width, heads);
  check.within("kind", kind, PLAIN, SHIFTED);
  const Index groups = check.indices("query counts", query_counts, {ANY}, rows(query) + 1)[0];
  const auto packed_or_padded = [&](const char* name, In tensor) {
    const bool packed = tensor.defined() && rank(tensor) == 2;
    return check.floats(name, tensor, packed ? Shape{ANY, width} : Shape{groups, ANY, width});
  };
  packed_or_padded("query", query);
  check.floats("value", value, packed_or_padded("key", key));
  const Index segments = checked_segments(check, key_counts, key_starts, groups, rows(key));
  const Index* counts = ids(query_counts);
  const Index counted = total_of(counts, groups);
  check.that(counted == rows(query), "query has ", rows(query), " rows, not ", counted);

  Bias bias;
  if (kind >= BIASED) {
    const Index queries = check.floats("query", query, {groups, ANY, width})[1];
    check.that(std::count(counts, counts + groups, queries) == groups, "query counts differ");
    if (kind == BIASED) {
      const Index keys = check.floats("key", key, {groups, ANY, width})[1];
      check.that(segments == 1, "a bias needs one segment a group");
      check.indices("lengths", key_counts, {groups}, keys + 1);
      bias = checked_bias(check, "bias", extra, {groups, heads, queries, keys});
    } else {
      check.floats(kind == SHIFTED ? "bias" : "weights", extra, {groups, heads, queries, segments});
    }
  }
  return {groups,
          segments,
          heads,
          width,
          in(query),
          in(key),
          in(value),
          counts,
          ids(key_counts),
          ids(key_starts),
          kind == WEIGHTED ? in(extra) : nullptr,
          kind == SHIFTED ? in(extra) : nullptr,
          bias,
          kind == CAUSAL,
          check.dropout(seed, rate)};
}

// Each key's gradient is written by one task. Returns the number of keys that some group has.
inline Index checked_disjoint_keys(const Check& check, const Attention& all) {
  Index end = 0, used = 0;
  for (Index group = 0; group < all.groups; ++group) {
    const Index count = total_of(all.key_counts + group * all.segments, all.segments);
    check.that(all.key_starts[group] >= end, "group ", group, " starts before the last one ends");
    end = all.key_starts[group] + count, used += count;
  }
  return used;
}

inline Tensors attend(In query, In key, In value, In extra, In query_counts, In key_counts,
                      In key_starts, In seed, int heads, int kind, float rate, bool) {
  const Attention all = checked_attention(Check("attend"), query, key, value, extra, query_counts,
                                          key_counts, key_starts, seed, heads, kind, rate);
  Tensor y = like(query);
  for_each_head(all, [output = out(y)](auto head) { head.forward(output); });
  return {y};
}

inline Tensors attend_backward(In query, In key, In value, In extra, In query_counts, In key_counts,
                               In key_starts, In seed, In dy, int heads, int kind, float rate,
                               bool bias_trains) {
  const Check check("attend backward");
  const Attention all = checked_attention(check, query, key, value, extra, query_counts, key_counts,
                                          key_starts, seed, heads, kind, rate);
  check.floats("gradient", dy, query.shape());
  const Index used_keys = checked_disjoint_keys(check, all);
  Tensors d{like(query), like(key), like(value), like(extra)};
  if (used_keys < rows(key)) clear(d[1]), clear(d[2]);
  clear(d[3]);

  // Tasks that share a bias each get a copy of its gradient, and the copies are summed in order.
  Tensor d_bias_by_head;
  Index bias_size = 0;
  if (kind == BIASED && bias_trains) {
    bias_size = extra.dims()[2] * extra.dims()[3];
    d_bias_by_head = d[3];
    if (extra.numel() != all.groups * heads * bias_size)
      clear(d_bias_by_head = make({all.groups, heads, bias_size}));
  }
  const AttentionGradients gradients{in(dy),    out(d[0]),
                                     out(d[1]), out(d[2]),
                                     out(d[3]), bias_size ? out(d_bias_by_head) : nullptr,
                                     bias_size};
  for_each_head(all, [&](auto head) { head.backward(gradients); });
  if (gradients.bias && gradients.bias != out(d[3])) sum_bias_gradient(all, gradients, out(d[3]));
  return d;
}

}  // namespace graphsum

#define ATTENTION_INPUTS \
  "Query", "Key", "Value", "Extra", "QueryCounts", "KeyCounts", "KeyStarts", "Seed"
#define ATTENTION_ATTRIBUTES Attrs({"heads: int", "kind: int", "rate: float", "bias_trains: bool"})
PD_BUILD_OP(graphsum_attend)
    .Inputs({ATTENTION_INPUTS})
    .Outputs({"Y"})
    .ATTENTION_ATTRIBUTES.KERNEL(attend)
    .SHAPE(first_shape<S, S, S, S, S, S, S>)
    .TYPE(float32<T, T, T, T, T, T, T, T>);
PD_BUILD_GRAD_OP(graphsum_attend)
    .Inputs({ATTENTION_INPUTS, Grad("Y")})
    .ATTENTION_ATTRIBUTES.Outputs({Grad("Query"), Grad("Key"), Grad("Value"), Grad("Extra")})
    .KERNEL(attend_backward);
