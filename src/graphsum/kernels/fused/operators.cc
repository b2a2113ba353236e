// The kernels as Paddle operators. Only this file knows Paddle.
#include "attention.h"
#include "beam.h"
#include "heap.h"
#include "padded.h"
#include "paddle/phi/api/ext/op_meta_info.h"
#include "paddle/phi/api/include/api.h"
#include "recurrent.h"
#include "rows.h"
#include "source.h"
#include "vocabulary.h"

namespace graphsum {

using paddle::Grad;
using paddle::Tensor;
using In = const Tensor&;
using Tensors = std::vector<Tensor>;
using Shape = std::vector<int64_t>;
using Shapes = std::vector<Shape>;
using Type = paddle::DataType;
using Types = std::vector<Type>;

extern "C" void graphsum_configure(int count) {
  threads = count;
  keep_heap();
}

const float* in(In tensor) { return tensor.data<float>(); }
const Index* ids(In tensor) { return tensor.data<Index>(); }
float* out(In tensor) { return const_cast<float*>(in(tensor)); }
Index last(In tensor) { return tensor.shape().back(); }
Index rows(In tensor) { return tensor.numel() / last(tensor); }
Shape with_last(Shape shape, Index size) { return shape.back() = size, shape; }
Tensor make(const Shape& shape, Type type = Type::FLOAT32) {
  Tensor tensor = paddle::experimental::empty(shape, type, paddle::CPUPlace());
  advise_heap();
  return tensor;
}
Tensor like(In tensor) { return make(tensor.shape()); }
Dropout dropout_of(In seed, float rate) { return {uint32_t(*ids(seed)), rate}; }

// Every operator with a gradient gives one float32 tensor, shaped like its first input unless said.
template <class... Others>
Shapes first_shape(const Shape& first, const Others&...) {
  return {first};
}
template <class... Inputs>
Types float32(const Inputs&...) {
  return {Type::FLOAT32};
}

// ---- linear: `weight` is [inputs, outputs], or what `pack` made of that

Tensors linear(In x, In weight, In bias) {
  const Index outputs = bias.numel();
  Tensor y = make(with_last(x.shape(), outputs));
  const Weights weights{{in(weight), outputs}, weight.shape().size() == 3};
  product(rows(x), outputs, last(x), {in(x), last(x)}, weights, {out(y), outputs}, {in(bias)});
  return {y};
}

Tensors linear_backward(In x, In weight, In bias, In dy) {
  const Index inputs = last(x), outputs = last(dy);
  const Matrix incoming{in(dy), outputs};
  Tensor dx = like(x), d_weight = like(weight), d_bias = like(bias);
  product(rows(x), inputs, outputs, incoming, {Matrix{in(weight), outputs}.transposed()},
          {out(dx), inputs});
  product(inputs, outputs, rows(x), Matrix{in(x), inputs}.transposed(), {incoming},
          {out(d_weight), outputs});
  column_sums(rows(x), outputs, incoming, out(d_bias));
  return {dx, d_weight, d_bias};
}

Shapes linear_shape(const Shape& x, const Shape&, const Shape& bias) {
  return {with_last(x, bias[0])};
}

Tensors pack(In weight, bool transposed) {
  const Index inputs = weight.shape()[transposed], outputs = weight.shape()[!transposed];
  const Matrix stored{in(weight), last(weight)}, matrix = transposed ? stored.transposed() : stored;
  Tensor packed = make({divide_up(outputs, PANEL), inputs, PANEL});
  pack_panels(inputs, outputs, matrix, out(packed));
  return {packed};
}

// ---- layer norm and dropout

Tensors norm(In x, In weight, In bias, float epsilon) {
  Tensor y = like(x);
  layer_norm(rows(x), last(x), in(x), in(weight), in(bias), epsilon, out(y));
  return {y};
}

Tensors norm_backward(In x, In weight, In bias, In dy, float epsilon) {
  Tensor dx = like(x), d_weight = like(weight), d_bias = like(bias);
  layer_norm_backward(rows(x), last(x), in(x), in(weight), in(dy), epsilon, out(dx), out(d_weight),
                      out(d_bias));
  return {dx, d_weight, d_bias};
}

Tensors gated(In x, const float* gate, In seed, float rate) {
  Tensor y = like(x);
  gated_dropout(x.numel(), in(x), gate, dropout_of(seed, rate), out(y));
  return {y};
}

Tensors drop(In x, In seed, float rate) { return gated(x, nullptr, seed, rate); }
Tensors relu_drop(In x, In seed, float rate) { return gated(x, in(x), seed, rate); }
Tensors relu_drop_backward(In dy, In y, In seed, float rate) {
  return gated(dy, in(y), seed, rate);
}

// ---- attention: see attention.h. `kind` says what `extra` holds.

enum Kind { PLAIN, CAUSAL, BIASED, WEIGHTED, SHIFTED };

Attention describe(In query, In key, In value, In extra, In query_counts, In key_counts,
                   In key_starts, In seed, int heads, int kind, float rate) {
  const Index groups = query_counts.numel(), width = last(query);
  return {groups,
          key_counts.numel() / groups,
          heads,
          width,
          in(query),
          in(key),
          in(value),
          ids(query_counts),
          ids(key_counts),
          ids(key_starts),
          kind == WEIGHTED ? in(extra) : nullptr,
          kind == SHIFTED ? in(extra) : nullptr,
          kind == BIASED ? in(extra) : nullptr,
          kind == CAUSAL,
          dropout_of(seed, rate)};
}

Tensors attend(In query, In key, In value, In extra, In query_counts, In key_counts, In key_starts,
               In seed, int heads, int kind, float rate) {
  Tensor y = like(query);
  for_each_head(describe(query, key, value, extra, query_counts, key_counts, key_starts, seed,
                         heads, kind, rate),
                [&](auto head) { head.forward(out(y)); });
  return {y};
}

Tensors attend_backward(In query, In key, In value, In extra, In query_counts, In key_counts,
                        In key_starts, In seed, In dy, int heads, int kind, float rate) {
  Tensors d{like(query), like(key), like(value), like(extra)};
  std::fill_n(out(d[3]), extra.numel(), 0.f);
  const AttentionGradients gradients{in(dy), out(d[0]), out(d[1]), out(d[2]), out(d[3])};
  for_each_head(describe(query, key, value, extra, query_counts, key_counts, key_starts, seed,
                         heads, kind, rate),
                [&](auto head) { head.backward(gradients); });
  return d;
}

// Writes this step's keys and values into `past`, at the rows that end `ancestry`.
Tensors attend_past(In query, In key, In value, In past, In ancestry, int heads) {
  const Index width = last(query), steps = last(ancestry), beams = query.shape()[1];
  Tensor y = like(query);
  // The beams of a cluster share most of their past, so they stay on one thread when they can.
  const Index together = std::min(beams, divide_up(rows(query), threads));
  parallel_ranges(rows(query), together, [&](Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      const Index *own = ids(ancestry) + row * steps, at = row * width;
      float* newest = out(past) + own[steps - 1] * 2 * width;
      std::copy_n(in(key) + at, width, newest), std::copy_n(in(value) + at, width, newest + width);
      attend_to_past(heads, width, steps, in(query) + at, in(past), own, out(y) + at);
    }
  });
  return {y};
}

// Keys, scaled, and values as source.h wants them.
Tensors arrange_source(In key, In value, int heads) {
  const Index tokens = rows(key), width = last(key), depth = width / heads;
  const Index panels = divide_up(tokens, PANEL), padded = round_up(depth, LANES);
  Tensor keys = make({heads, panels, depth, PANEL}), values = make({heads, tokens, padded});
  parallel_ranges(tokens, PANEL, [&](Index first, Index end) {
    for (Index head = 0; head < heads; ++head) {
      const Index at = first * width + head * depth;
      float* panel = out(keys) + (head * panels * PANEL + first) * depth;
      copy(depth, end - first, PANEL, {in(key) + at, 1, width}, {panel, PANEL});
      for (Index i = 0; i < depth * PANEL; ++i) panel[i] *= 1 / std::sqrt(float(depth));
      copy(end - first, depth, padded, {in(value) + at, width},
           {out(values) + (head * tokens + first) * padded, padded});
    }
  });
  return {keys, values};
}

Tensors attend_source(In query, In keys, In values, In weights, In lengths, In starts,
                      bool shifted) {
  const Shape shape = weights.shape();
  const Index heads = shape[1];
  Tensor y = like(query);
  const SourceAttention source{heads,       last(query) / heads, values.shape()[1], shape[2],
                               shape[3],    in(query),           in(keys),          in(values),
                               in(weights), ids(lengths),        ids(starts),       shifted};
  parallel_for(shape[0] * heads,
               [&](Index task) { source.run(task / heads, task % heads, out(y)); });
  return {y};
}

Tensors split_heads(In states, int heads) {
  const Index batch = states.dims()[0], length = states.dims()[1], width = last(states);
  const Index depth = width / heads;
  Tensor split = make({batch, heads, length, depth});
  const float* from = in(states);
  float* to = out(split);
  for (Index row = 0; row < batch; ++row)
    for (Index head = 0; head < heads; ++head)
      copy(length, depth, depth, {from + row * length * width + head * depth, width},
           {to + (row * heads + head) * length * depth, depth});
  return {split};
}

Tensors transpose_keys(In key) {
  const Shape shape = key.shape();
  const Index keys = shape[2], depth = shape[3], span = round_up(keys, LANES);
  Tensor columns = make({shape[0], shape[1], depth, span});
  for (Index at = 0; at < shape[0] * shape[1]; ++at)
    copy(depth, keys, span, Matrix{in(key) + at * keys * depth, depth}.transposed(),
         {out(columns) + at * depth * span, span});
  return {columns};
}

Bias bias_of(In bias) {
  const auto& dims = bias.dims();
  const auto stride = [&](int axis, Index size) { return dims[axis] == 1 ? 0 : size; };
  return {in(bias), stride(0, dims[1] * dims[2] * dims[3]), stride(1, dims[2] * dims[3]),
          stride(2, dims[3])};
}

Tensors attend_padded(In query, In key_columns, In value, In padding,
                      const paddle::optional<Tensor>& bias) {
  const auto& dims = query.dims();
  const Index groups = dims[0], heads = dims[1], queries = dims[2], depth = dims[3];
  const Index keys = value.dims()[2];
  Tensor context = make({groups, queries, heads * depth});
  Tensor weights = make({groups, heads, queries, keys});
  const PaddedAttention attention{heads,     queries,          keys,
                                  depth,     in(query),        in(key_columns),
                                  in(value), bias_of(padding), bias ? bias_of(*bias) : Bias{}};
  parallel_for(groups, [&, context = out(context), weights = out(weights)](Index group) {
    for (Index head = 0; head < heads; ++head) attention.run(group, head, context, weights);
  });
  return {context, weights};
}

Tensors interpolate_rows(In matrix, In positions) {
  const Index batch = matrix.dims()[0], height = matrix.dims()[1], columns = last(matrix);
  const Index each = positions.dims()[1] * positions.dims()[2];
  Tensor found = make(with_last(positions.shape(), columns));
  const float *from = in(matrix), *at = in(positions);
  float* to = out(found);
  for (Index row = 0; row < batch; ++row)
    for (Index i = row * each; i < (row + 1) * each; ++i)
      interpolate_row(height, columns, from + row * height * columns, at[i], to + i * columns);
  return {found};
}

// ---- recurrent models, which run outside a static graph

Lstm lstm_of(In inputs, In weight, In hidden, In cell) {
  return {inputs.shape()[0], inputs.shape()[1], last(hidden), in(weight), in(hidden), in(cell)};
}

Tensors lstm(In inputs, In weight, In hidden, In cell) {
  Tensor records = make(with_last(inputs.shape(), Lstm::RECORD * last(hidden)));
  lstm_of(inputs, weight, hidden, cell).forward(in(inputs), out(records));
  return {records};
}

Tensors lstm_backward(In inputs, In weight, In hidden, In cell, In records, In d_records) {
  Tensors d{like(inputs), like(weight), like(hidden), like(cell)};
  lstm_of(inputs, weight, hidden, cell)
      .backward(in(records), in(d_records), out(d[0]), out(d[1]), out(d[2]), out(d[3]));
  return d;
}

Additive additive_of(In query, In key, In energy) {
  const Shape shape = query.shape();
  return {shape[0], shape[1], key.shape()[1], shape[2], in(query), in(key), in(energy)};
}

Tensors additive(In query, In key, In energy) {
  Tensor scores = make(with_last(query.shape(), key.shape()[1]));
  additive_of(query, key, energy).forward(out(scores));
  return {scores};
}

Tensors additive_backward(In query, In key, In energy, In d_scores) {
  Tensors d{like(query), like(key), like(energy)};
  additive_of(query, key, energy).backward(in(d_scores), out(d[0]), out(d[1]), out(d[2]));
  return d;
}

// ---- the vocabulary

Projection projection(In states, In table, In bias, In labels) {
  return {rows(states), last(states), bias.numel(), in(states), in(table), in(bias), ids(labels)};
}

Tensors log_probs(In states, In table, In bias, In labels, bool table_trains) {
  Tensor results = make(with_last(states.shape(), Projection::RESULTS));
  projection(states, table, bias, labels).forward(out(results));
  return {results};
}

Tensors log_probs_backward(In states, In table, In bias, In labels, In results, In d_results,
                           bool table_trains) {
  Tensors d{like(states), like(table), like(bias)};
  projection(states, table, bias, labels)
      .backward(in(results), in(d_results), out(d[0]), table_trains ? out(d[1]) : nullptr,
                out(d[2]));
  return d;
}

Shapes log_probs_shape(const Shape& states, const Shape&, const Shape&, const Shape&) {
  return {with_last(states, Projection::RESULTS)};
}

Tensors top(In logits, int count, int banned) {
  const Shape shape = with_last(logits.shape(), count);
  Tensor values = make(shape), found = make(shape, Type::INT64);
  const Index size = last(logits);
  parallel_for(rows(logits), [&](Index row) {
    top_log_probs(size, in(logits) + row * size, count, banned, out(values) + row * count,
                  found.data<Index>() + row * count);
  });
  return {values, found};
}

Tensors mix_copies(In logits, In generate, In copy, In source) {
  Tensor mixed = like(logits);
  const Index size = last(logits), tokens = last(copy), beams = rows(logits) / rows(source);
  parallel_for(rows(logits), [&](Index row) {
    with_copies(size, tokens, in(logits) + row * size, in(generate)[row], in(copy) + row * tokens,
                ids(source) + row / beams * tokens, out(mixed) + row * size);
  });
  return {mixed};
}

}  // namespace graphsum

using namespace graphsum;
using S = Shape;
using T = Type;

#define KERNEL(function) SetKernelFn(PD_KERNEL(graphsum::function))
#define SHAPE(...) SetInferShapeFn(PD_INFER_SHAPE(__VA_ARGS__))
#define TYPE(...) SetInferDtypeFn(PD_INFER_DTYPE(__VA_ARGS__))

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

#define ATTENTION_INPUTS \
  "Query", "Key", "Value", "Extra", "QueryCounts", "KeyCounts", "KeyStarts", "Seed"
#define ATTENTION_ATTRIBUTES Attrs({"heads: int", "kind: int", "rate: float"})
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

// For decoding only: no gradient, and never in a static graph.
PD_BUILD_OP(graphsum_pack)
    .Inputs({"Weight"})
    .Outputs({"Packed"})
    .Attrs({"transposed: bool"})
    .KERNEL(pack);
PD_BUILD_OP(graphsum_attend_past)
    .Inputs({"Query", "Key", "Value", "Past", "Ancestry"})
    .Outputs({"Y"})
    .Attrs({"heads: int"})
    .KERNEL(attend_past);
PD_BUILD_OP(graphsum_arrange_source)
    .Inputs({"Key", "Value"})
    .Outputs({"Keys", "Values"})
    .Attrs({"heads: int"})
    .KERNEL(arrange_source);
PD_BUILD_OP(graphsum_attend_source)
    .Inputs({"Query", "Keys", "Values", "Weights", "Lengths", "Starts"})
    .Outputs({"Y"})
    .Attrs({"shifted: bool"})
    .KERNEL(attend_source);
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
PD_BUILD_OP(graphsum_interpolate_rows)
    .Inputs({"Matrix", "Positions"})
    .Outputs({"Rows"})
    .KERNEL(interpolate_rows);
PD_BUILD_OP(graphsum_top)
    .Inputs({"Logits"})
    .Outputs({"Values", "Ids"})
    .Attrs({"count: int", "banned: int"})
    .KERNEL(top);
PD_BUILD_OP(graphsum_mix_copies)
    .Inputs({"Logits", "Generate", "Copy", "Ids"})
    .Outputs({"Mixed"})
    .KERNEL(mix_copies);
