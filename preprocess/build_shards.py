"""Turn a corpus into shards: the same as `graphsum preprocess`."""

import sys

from graphsum.commands import main

if __name__ == "__main__":
    sys.exit(main(["preprocess", *sys.argv[1:]]))
