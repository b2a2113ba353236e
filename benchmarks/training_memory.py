"""Peak memory of the same number of updates on each folder of shards, to show that it is flat."""

import argparse
import tempfile

from measure import graphsum

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards", nargs="+")
    for shards in parser.parse_args().shards:
        with tempfile.TemporaryDirectory() as folder:
            flags = {"config": "multinews-cpu", "max_steps": 100, "checkpoints": folder}
            print(f"{shards}: {graphsum('train', train_set=shards, **flags).gigabytes:.2f} GB")
