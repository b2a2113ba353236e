// Paddle takes every tensor from malloc and gives it back. Left alone, glibc then returns each
// large one to the system, and faulting the pages in again costs as much as the arithmetic.
// The remedy changes malloc for the whole process, so it waits to be asked for.
#pragma once

#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace graphsum {

inline bool heap_kept = false;

// Ask for huge pages wherever the heap has grown since the last call.
inline void advise_heap() {
#ifdef __GLIBC__
  if (!heap_kept) return;
  static uintptr_t advised = uintptr_t(sbrk(0)) & ~uintptr_t(0xFFFF);
  const uintptr_t end = uintptr_t(sbrk(0)) & ~uintptr_t(0xFFFF);
  if (end > advised) madvise(reinterpret_cast<void*>(advised), end - advised, MADV_HUGEPAGE);
  advised = end;
#endif
}

inline void keep_heap() {
#ifdef __GLIBC__
  heap_kept = true;
  mallopt(M_MMAP_MAX, 0), mallopt(M_TRIM_THRESHOLD, 1 << 30), mallopt(M_TOP_PAD, 1 << 28);
  advise_heap();
  void* volatile first = std::malloc(1 << 27);  // grow now, so that the weights get huge pages too
  std::free(first);
  advise_heap();
#endif
}

}  // namespace graphsum
