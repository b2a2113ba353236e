"""Train a vocabulary: the same as `graphsum vocab`."""

import sys

from graphsum.commands import main

if __name__ == "__main__":
    sys.exit(main(["vocab", *sys.argv[1:]]))
