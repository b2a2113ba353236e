"""The host's serial work between two updates, during which a GPU would stand idle.

It runs `train` with these arguments, and times from the end of one update, when its loss has been
read, to the start of the next forward pass. That covers logging, planning, waiting for the batch
and making its tensors.
"""

import sys
import time

from measure import spread

from graphsum.commands import main
from graphsum.runtime.paddle_state import import_paddle

if __name__ == "__main__":
    import_paddle()
    from graphsum.training.updater import Updater

    ended, gaps = [], []
    update, backpropagate = Updater.__call__, Updater.backpropagate

    def timed_update(*arguments, **keywords):
        result = update(*arguments, **keywords)
        ended.append(time.perf_counter())
        return result

    def timed_pass(*arguments, **keywords):
        if ended:
            gaps.append(1000 * (time.perf_counter() - ended.pop()))
        return backpropagate(*arguments, **keywords)

    Updater.__call__, Updater.backpropagate = timed_update, timed_pass
    if status := main(["train", *sys.argv[1:]]):
        sys.exit(status)
    print(f"{spread(gaps)} ms between updates, over {len(gaps)}")
