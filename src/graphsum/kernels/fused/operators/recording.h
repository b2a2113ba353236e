// Recording the operators' work, to do it again without Python, Paddle or the checks.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "../simd.h"

namespace graphsum {

// The outputs' memory. A block is given out again once its tensor is gone, so that a replay stays
// in the cache. That is safe, because a replay does everything in the same order.
class Blocks {
 public:
  float* take(Index count) {
    if (auto found = free_.extract(count)) return found.mapped();
    return all_.emplace_back().get(count);
  }

  void give_back(Index count, float* block) { free_.emplace(count, block); }

 private:
  std::vector<Scratch> all_;
  std::multimap<Index, float*> free_;
};

struct Recording {
  std::vector<std::function<void()>> work;
  std::shared_ptr<Blocks> blocks = std::make_shared<Blocks>();
};

inline thread_local Recording* recording = nullptr;

// `work` holds pointers, and no output tensor. The caller of a replay keeps the constants alive.
template <class Work>
void perform(Work work) {
  const std::function<void()> once(std::move(work));  // one compiled copy rounds in one way
  once();
  if (recording) recording->work.push_back(once);
}

}  // namespace graphsum
