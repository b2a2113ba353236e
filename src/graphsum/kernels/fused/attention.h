// Attention without padding, transposed copies or stored weights.
//
// A group of queries attends to its segments of keys. Each segment has its own softmax, which an
// optional weight then scales. With one segment a group, that is plain attention. With shifts, the
// segments share one softmax instead, and each one's scores move together. Scores are kept as
// [key, query], so that the vectors run along the queries and a softmax needs no sum across lanes.
#pragma once

#include "matmul.h"

namespace graphsum {

// Added to scores of [groups, heads, queries, keys]. A shared axis has a stride of 0.
struct Bias {
  const float* data = nullptr;
  Index group_stride = 0, head_stride = 0, query_stride = 0;

  Index offset(Index group, Index head, Index query) const {
    return group * group_stride + head * head_stride + query * query_stride;
  }
  const float* row(Index group, Index head, Index query) const {
    return data + offset(group, head, query);
  }
};

struct Attention {
  Index groups, segments, heads, width;  // `segments` for each group
  const float *query, *key, *value;      // rows of `width`; groups and segments follow each other
  const Index* query_counts;             // [groups]
  const Index* key_counts;               // [groups, segments]
  const Index* key_starts;               // [groups]
  const float* weights;                  // [groups, heads, queries, segments], or null
  const float* shifts;                   // the same shape, or null
  Bias bias;                             // its data may be null
  bool causal;
  Dropout dropout;

  Index head_width() const { return width / heads; }
  float scale() const { return 1 / std::sqrt(float(head_width())); }
};

struct AttentionGradients {
  const float* output;
  float *query, *key, *value, *weights;  // the last of the shifts, where there are any
  float* bias;      // zeros of [groups, heads, bias_size] to add to, or null for a constant bias
  Index bias_size;  // its queries times its keys
};

// One head of one group, for up to PANEL of its queries at a time.
class AttentionHead {
 public:
  AttentionHead(const Attention& all, Index group, Index head, Index first_query)
      : all_(all),
        group_(group),
        head_(head),
        depth_(all.head_width()),
        queries_(all.query_counts[group]),
        counts_(all.key_counts + group * all.segments),
        query_offset_(first_query * all.width + head * depth_),
        key_offset_(all.key_starts[group] * all.width + head * depth_) {
    keys_ = std::accumulate(counts_, counts_ + all.segments, Index(0));
    longest_ = all.shifts ? keys_ : *std::max_element(counts_, counts_ + all.segments);
  }

  void forward(float* output) {
    thread_local Scratch scratch;
    for_each_block([&] {
      const Output sums{scratch.zeros(depth_ * lanes_), lanes_};
      for_each_segment([&](Index segment, Index first, Index count, Output scores) {
        for (Index lane = 0; lane < lanes_; lane += LANES) {
          const Floats scale = segment_weight(segment, lane) / exponentiate(scores, count, lane);
          for (Index k = 0; k < count; ++k) {
            float* at = scores.row(k) + lane;
            store(at, load(at) * scale * mask(first + k, lane));
          }
        }
        multiply(depth_, lanes_, count, keys(all_.value, first).transposed(), scores.read(), sums,
                 true);
      });
      copy(block_, depth_, depth_, sums.read().transposed(), {output + block_offset(), all_.width});
    });
  }

  void backward(const AttentionGradients& gradients) {
    thread_local Scratch scratches[7];
    const Index padded = round_up(depth_, LANES);
    const Output d_key{scratches[0].zeros(keys_ * padded), padded};
    const Output d_value{scratches[1].zeros(keys_ * padded), padded};
    for_each_block([&] {
      const Matrix incoming{gradients.output + block_offset(), all_.width};
      const Output d_out{scratches[2].get(block_ * padded), padded};
      const Output d_out_t{scratches[3].get(depth_ * lanes_), lanes_};
      const Output query{scratches[4].get(block_ * padded), padded};
      const Output d_query_t{scratches[5].zeros(depth_ * lanes_), lanes_};
      const Output d_scores{scratches[6].get(longest_ * lanes_), lanes_};
      copy(block_, depth_, padded, incoming, d_out);
      copy(depth_, block_, lanes_, incoming.transposed(), d_out_t);
      copy(block_, depth_, padded, {all_.query + block_offset(), all_.width}, query);
      for_each_segment([&](Index segment, Index first, Index count, Output scores) {
        multiply(count, lanes_, depth_, keys(all_.value, first), d_out_t.read(), d_scores, false);
        for (Index lane = 0; lane < lanes_; lane += LANES)
          softmax_backward(segment, first, count, lane, scores, d_scores, gradients.weights);
        if (all_.shifts) shift_backward(d_scores, gradients.weights);
        if (gradients.bias) bias_backward(count, d_scores, gradients);
        multiply(count, padded, block_, scores.read(), d_out.read(), d_value.from(first), true);
        multiply(count, padded, block_, d_scores.read(), query.read(), d_key.from(first), true);
        multiply(depth_, lanes_, count, keys(all_.key, first).transposed(), d_scores.read(),
                 d_query_t, true);
      });
      copy(block_, depth_, depth_, d_query_t.read().transposed(),
           {gradients.query + block_offset(), all_.width});
    });
    copy(keys_, depth_, depth_, d_key.read(), {gradients.key + key_offset_, all_.width});
    copy(keys_, depth_, depth_, d_value.read(), {gradients.value + key_offset_, all_.width});
  }

 private:
  template <class Body>
  void for_each_block(const Body& body) {
    thread_local Scratch scratch;
    for (start_ = 0; start_ < queries_; start_ += PANEL) {
      block_ = std::min(PANEL, queries_ - start_), lanes_ = round_up(block_, LANES);
      query_t_ = {scratch.get(depth_ * lanes_), lanes_};
      copy(depth_, block_, lanes_, Matrix{all_.query + block_offset(), all_.width}.transposed(),
           query_t_);
      for (Index i = 0; i < depth_ * lanes_; i += LANES)
        store(query_t_.data + i, load(query_t_.data + i) * all_.scale());
      body();
    }
  }

  // body(segment, its first key, its number of keys, their scores)
  template <class Body>
  void for_each_segment(const Body& body) {
    thread_local Scratch scratch;
    const Output scores{scratch.get(longest_ * lanes_), lanes_};
    if (all_.shifts) {
      multiply(keys_, lanes_, depth_, keys(all_.key, 0), query_t_.read(), scores, false);
      shift(scores);
      return body(0, 0, keys_, scores);
    }
    for (Index segment = 0, first = 0; segment < all_.segments; first += counts_[segment++]) {
      const Index count =
          all_.causal ? std::min(counts_[segment], start_ + block_) : counts_[segment];
      if (count == 0) continue;
      multiply(count, lanes_, depth_, keys(all_.key, first), query_t_.read(), scores, false);
      if (all_.causal)
        for (Index k = start_ + 1; k < count; ++k) std::fill_n(scores.row(k), k - start_, LOWEST);
      if (all_.bias.data)
        for (Index q = 0; q < block_; ++q) {
          const float* bias = all_.bias.row(group_, head_, start_ + q) + first;
          for (Index k = 0; k < count; ++k) scores.row(k)[q] += bias[k];
        }
      body(segment, first, count, scores);
    }
  }

  // body(segment, lane, its first key, the end of its keys)
  template <class Body>
  void for_each_strip(const Body& body) const {
    for (Index segment = 0, first = 0; segment < all_.segments; first += counts_[segment++])
      for (Index lane = 0; lane < lanes_; lane += LANES)
        body(segment, lane, first, first + counts_[segment]);
  }

  void shift(Output scores) const {
    for_each_strip([&](Index segment, Index lane, Index first, Index end) {
      const Floats amount = gather(all_.shifts, segment, lane);
      for (Index k = first; k < end; ++k)
        store(scores.row(k) + lane, load(scores.row(k) + lane) + amount);
    });
  }

  void shift_backward(Output d_scores, float* d_shifts) const {
    for_each_strip([&](Index segment, Index lane, Index first, Index end) {
      Floats sum{};
      for (Index k = first; k < end; ++k) sum += load(d_scores.row(k) + lane);
      scatter(sum / all_.scale(), d_shifts, segment, lane);
    });
  }

  void bias_backward(Index count, Output d_scores, const AttentionGradients& gradients) const {
    float* d_bias = gradients.bias + (group_ * all_.heads + head_) * gradients.bias_size;
    const float unscale = 1 / all_.scale();
    for (Index q = 0; q < block_; ++q) {
      float* row = d_bias + (start_ + q) * all_.bias.query_stride;
      for (Index k = 0; k < count; ++k) row[k] += d_scores.row(k)[q] * unscale;
    }
  }

  // Replace scores by exp(score - highest), and return their sum.
  Floats exponentiate(Output scores, Index count, Index lane) const {
    Floats highest = splat(LOWEST), total{};
    for (Index k = 0; k < count; ++k) highest = larger(highest, load(scores.row(k) + lane));
    for (Index k = 0; k < count; ++k) {
      const Floats value = exp(load(scores.row(k) + lane) - highest);
      store(scores.row(k) + lane, value);
      total += value;
    }
    return total;
  }

  // Leaves the final weights in `scores`, and the gradient of the unscaled scores in `d_scores`.
  void softmax_backward(Index segment, Index first, Index count, Index lane, Output scores,
                        Output d_scores, float* d_weights) const {
    const Floats inverse = 1.f / exponentiate(scores, count, lane);
    const Floats weight = segment_weight(segment, lane);
    Floats d_weight{};
    for (Index k = 0; k < count; ++k) {
      const Floats d_kept = load(d_scores.row(k) + lane) * mask(first + k, lane);
      store(d_scores.row(k) + lane, d_kept);
      d_weight += d_kept * load(scores.row(k) + lane) * inverse;
    }
    for (Index k = 0; k < count; ++k) {
      float *score = scores.row(k) + lane, *d_score = d_scores.row(k) + lane;
      const Floats weighted = load(score) * inverse * weight;
      store(d_score, weighted * (load(d_score) - d_weight) * all_.scale());
      store(score, weighted * mask(first + k, lane));
    }
    if (all_.weights) scatter(d_weight, d_weights, segment, lane);
  }

  Floats segment_weight(Index segment, Index lane) const {
    return all_.weights ? gather(all_.weights, segment, lane) : splat(1);
  }

  // One segment's values for the queries from `lane` on, in an array shaped like the weights.
  Floats gather(const float* from, Index segment, Index lane) const {
    Floats values{};
    for (Index q = 0; q < std::min<Index>(LANES, block_ - lane); ++q)
      values[q] = from[weight_index(segment, lane + q)];
    return values;
  }

  void scatter(Floats values, float* to, Index segment, Index lane) const {
    for (Index q = 0; q < std::min<Index>(LANES, block_ - lane); ++q)
      to[weight_index(segment, lane + q)] = values[q];
  }

  Index weight_index(Index segment, Index query) const {
    return ((group_ * all_.heads + head_) * queries_ + start_ + query) * all_.segments + segment;
  }

  Floats mask(Index key, Index lane) const {
    if (!all_.dropout) return splat(1);
    const Index row = (all_.key_starts[group_] + key) * all_.heads + head_;
    return all_.dropout.factors(row * 4099 + start_ + lane);
  }

  Matrix keys(const float* data, Index first) const {
    return Matrix{data + key_offset_, all_.width}.from(first);
  }

  Index block_offset() const { return query_offset_ + start_ * all_.width; }

  const Attention& all_;
  const Index group_, head_, depth_, queries_;
  const Index* counts_;
  const Index query_offset_, key_offset_;
  Index keys_ = 0, longest_ = 0;
  Index start_ = 0, block_ = 0, lanes_ = 0;  // the queries in hand, and their padded number
  Output query_t_{};                         // [head width, lanes_], scaled
};

// Add up the gradients of the groups and heads that share a bias, in an order that is fixed.
inline void sum_bias_gradient(const Attention& all, const AttentionGradients& gradients,
                              float* d_bias) {
  parallel_ranges(gradients.bias_size, 4096, [&](Index first, Index end) {
    for (Index group = 0; group < all.groups; ++group)
      for (Index head = 0; head < all.heads; ++head) {
        const float* from = gradients.bias + (group * all.heads + head) * gradients.bias_size;
        float* to = d_bias + all.bias.offset(group, head, 0);
        for (Index i = first; i < end; ++i) to[i] += from[i];
      }
  });
}

// body(head) for every head of every group.
template <class Body>
void for_each_head(const Attention& all, const Body& body) {
  std::vector<Index> first_query(all.groups + 1);
  for (Index g = 0; g < all.groups; ++g) first_query[g + 1] = first_query[g] + all.query_counts[g];
  // Neighbouring heads share cache lines and pages, so they stay on one thread when they can.
  const Index together = all.groups >= 8 * threads ? all.heads : divide_up(all.heads, threads);
  parallel_ranges(all.groups * all.heads, together, [&](Index first, Index end) {
    for (Index task = first; task < end; ++task) {
      const Index group = task / all.heads, head = task % all.heads;
      body(AttentionHead(all, group, head, first_query[group]));
    }
  });
}

}  // namespace graphsum
