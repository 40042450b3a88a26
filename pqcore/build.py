"""python -m pqcore.build, which is `pqcore build`."""

import sys

from pqcore.cli import main

if __name__ == "__main__":
    main(["build", *sys.argv[1:]])
