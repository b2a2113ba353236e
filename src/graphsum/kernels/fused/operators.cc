// The kernels as Paddle operators. Only operators/ knows Paddle. It is one translation unit, so
// that Paddle's headers are parsed once.
#include "operators/attend.h"
#include "operators/decoding.h"
#include "operators/dense.h"
#include "operators/recurrent.h"
#include "operators/replay.h"
#include "operators/vocabulary.h"

extern "C" void graphsum_configure(int count) { threads = count; }
extern "C" void graphsum_keep_heap() { keep_heap(); }
extern "C" int graphsum_lanes() { return LANES; }
