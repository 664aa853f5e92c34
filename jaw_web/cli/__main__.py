import sys

from jaw_web.cli.main import main

sys.exit(main())
