"""`graphsum train` as a script, for Paddle's launcher to start."""

import sys

from graphsum.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
