"""`motion-adapter` and `python -m motion_adapter`."""

import sys

from .cli.parser import main

if __name__ == "__main__":
    sys.exit(main())
