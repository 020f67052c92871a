"""What every group of settings starts from: the environment, the data folder and the public address."""

from pathlib import Path

import environ
import platformdirs

env = environ.Env()

DATA_DIR = Path(env.str("RAAH_DATA_DIR", "") or platformdirs.user_data_dir("raah")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

BUILT_DIR = Path(__file__).resolve().parent.parent / "built"
