import ssl
import subprocess
import sys

import pytest

from tests.support.programs import CHECKOUT

ASK = "from jaw_web.celery import app; print(int(app.connection_for_write().ssl['ssl_cert_reqs']))"


@pytest.mark.parametrize(("query", "check"), [("", ssl.CERT_REQUIRED), ("?ssl_cert_reqs=none", ssl.CERT_NONE)])
def test_the_certificate_of_redis_is_checked_unless_its_url_says_otherwise(tmp_path, query, check):
    env = {
        "DJANGO_SETTINGS_MODULE": "jaw_web.settings",
        "HOME": str(tmp_path),
        "JAW_DATABASE_URL": "postgresql://never-opened.invalid/jaw",
        "JAW_REDIS_URL": f"rediss://never-opened.invalid/0{query}",
        "JAW_SECRET_KEY": "dummy" * 10,
    }
    done = subprocess.run([sys.executable, "-c", ASK], cwd=CHECKOUT, env=env, capture_output=True, check=False)
    assert done.stdout.strip() == b"%d" % check, done.stderr
