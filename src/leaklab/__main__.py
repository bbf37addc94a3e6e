import sys

from leaklab.cli.main import main

sys.exit(main())
