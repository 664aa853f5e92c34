"""The product's settings, on a temporary data folder and with none of the developer's own `JAW_*` variables."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("JAW_")]:
    del os.environ[name]
os.environ["JAW_HOME"] = tempfile.mkdtemp(prefix="jaw-tests-")
atexit.register(shutil.rmtree, os.environ["JAW_HOME"], ignore_errors=True)
if "TEST_DATABASE_URL" in os.environ:
    os.environ["JAW_DATABASE_URL"] = os.environ["TEST_DATABASE_URL"]

from jaw_web.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
