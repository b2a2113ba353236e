// The threads that share the work. Unlike OpenMP's, they are never waited for until they have taken
// a task, so on a busy machine the caller does the work itself rather than wait for a core.
#pragma once

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <climits>
#include <cstdint>
#include <thread>

namespace graphsum {

using Index = int64_t;

inline Index divide_up(Index count, Index size) { return (count + size - 1) / size; }
inline Index round_up(Index count, Index size) { return divide_up(count, size) * size; }

inline int threads = 1;

// A number that threads can wait on. They poll for a while, since waking takes longer than a task.
class Signal {
 public:
  int value() const { return value_; }

  void set(int value) {
    value_ = value;
    if (sleepers_) syscall(SYS_futex, &value_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
  }

  void wait_while(int value) {
    const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (value_ == value) {
      if (std::chrono::steady_clock::now() < until) {
        sched_yield();  // another program gets the core now, and not in the middle of a task
        continue;
      }
      ++sleepers_;
      syscall(SYS_futex, &value_, FUTEX_WAIT_PRIVATE, value, nullptr, nullptr, 0);
      --sleepers_;
    }
  }

 private:
  alignas(64) std::atomic<int> value_{0}, sleepers_{0};
};

class Pool {
 public:
  using Call = void (*)(const void* task, Index index);

  // False if another call has the pool.
  bool run(Index count, Call call, const void* task) {
    if (taken_.exchange(true)) return false;
    for (; helpers_ < threads - 1; ++helpers_) std::thread(&Pool::help, this, helpers_).detach();
    const int job = (posted_.value() + 1) & INT_MAX / 2, before = finished_.value();
    call_ = call, task_ = task, count_ = count, job_ = job;
    unfinished_ = count, unclaimed_ = count;
    posted_.set(job);
    work();
    finished_.wait_while(before);
    taken_ = false;
    return true;
  }

 private:
  void help(int number) {
    for (;;) {
      const int job = posted_.value();
      if (number < threads - 1) work();
      posted_.wait_while(job);
    }
  }

  // A job cannot end while one of its tasks is claimed, so its fields are safe to read till then.
  void work() {
    for (Index ticket; (ticket = unclaimed_--) > 0;) {
      const int job = job_;
      call_(task_, count_ - ticket);
      if (--unfinished_ == 0) finished_.set(job);
    }
  }

  Signal posted_, finished_;
  alignas(64) std::atomic<Index> unclaimed_{0}, unfinished_{0};
  Call call_ = nullptr;
  const void* task_ = nullptr;
  Index count_ = 0;
  int job_ = 0, helpers_ = 0;
  std::atomic<bool> taken_{false};
};

inline Pool pool;

// One compiled copy serves one thread and many: two copies can round differently, by where the
// compiler fuses a multiplication with an addition.
template <class Task>
#if __has_attribute(noclone)
__attribute__((noclone))
#endif
__attribute__((noinline)) void run_task(const void* task, Index index) {
  (*static_cast<const Task*>(task))(index);
}

// Each task writes its own outputs, so results do not depend on the number of threads.
template <class Task>
void parallel_for(Index count, const Task& task) {
  if (count > 1 && threads > 1 && pool.run(count, run_task<Task>, &task)) return;
  for (Index index = 0; index < count; ++index) run_task<Task>(&task, index);
}

// task(first, end) over [0, count), in pieces of `size`.
template <class Task>
void parallel_ranges(Index count, Index size, const Task& task) {
  if (count == 0) return;
  parallel_for(divide_up(count, size),
               [&](Index piece) { task(piece * size, std::min(count, (piece + 1) * size)); });
}

}  // namespace graphsum
