"""The peak memory of each paper preset's worst training pass, with a CPU standing in for a card.

It uses the portable kernels, as a GPU does, and Paddle's statistics of host memory. The pass is as
large as the preset's batch and `--device_memory` allow, and every example fills every limit.
"""

import argparse
import math
import os
import sys

from measure import run

PRESETS = [
    *("multinews", "wikisum", "roberta-similarity", "flat", "flat-roberta"),
    *("hierarchical", "dmca", "pointer", "himap", "tan"),
]


def measure(preset: str, device_memory: float) -> str:
    from graphsum.runtime.paddle_state import import_paddle

    os.environ["GRAPHSUM_KERNELS"] = "portable"
    import_paddle()
    from graphsum.commands.doctor.capacity import idle_updater
    from graphsum.runtime import memory
    from graphsum.settings.job import Settings
    from graphsum.settings.presets import resolve

    settings = resolve(Settings, {"config": preset, "device_memory": device_memory})
    updater = idle_updater(settings)
    # Short targets let in_tokens put any number of clusters in a batch.
    count = min(
        updater.passes.max_examples, math.inf if settings.in_tokens else settings.batch_size
    )
    [worst] = updater.passes.cut([updater.split.dataset[0]] * count)
    peak = memory.allocated() + memory.peak_of(lambda: updater.backpropagate(*worst.tensors()))
    return f"{preset:<20}{count:>4} clusters{peak / memory.GIB:>7.1f} GiB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=PRESETS)
    parser.add_argument("--device_memory", type=float, default=16, help="GiB")
    options = parser.parse_args()
    if len(options.presets) == 1:
        print(measure(options.presets[0], options.device_memory))
    else:
        for name in options.presets:  # each in a new process, which starts with no tensors
            words = sys.executable, __file__, name, "--device_memory", options.device_memory
            print(run(*words).output, end="", flush=True)
