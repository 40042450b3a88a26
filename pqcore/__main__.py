"""python -m pqcore"""

from pqcore.cli import main

if __name__ == "__main__":
    main()
