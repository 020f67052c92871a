import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("RAAH_") and not name.startswith("RAAH_TEST_")]:
    del os.environ[name]
folder = tempfile.mkdtemp(prefix="raah-test-")
atexit.register(shutil.rmtree, folder, ignore_errors=True)
os.environ |= {"RAAH_DATA_DIR": folder, "RAAH_GEOIP_DOWNLOAD": "false"}
if server := os.environ.get("RAAH_TEST_CLICKHOUSE_URL"):
    from tests.support.clickhouse import scratch_database

    os.environ["RAAH_CLICKHOUSE_URL"] = scratch_database(server)

from raah.settings import *  # noqa: E402, F403
from raah.settings import DATABASES  # noqa: E402

# A file, unlike SQLite's shared memory, lets threads wait for each other as they do in production.
DATABASES["default"]["TEST"] = {"NAME": f"{folder}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
