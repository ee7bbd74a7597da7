"""Run a peer's timing script in an environment of its own."""

import json
import os
import subprocess
import sys
import venv
from functools import cache
from pathlib import Path
from typing import Any

REQUIREMENTS = {
    # Later releases lack RLSVI and PSRL, and their UCBVI is slower.
    "rlberry": ["rlberry==0.5.0", "gymnasium==0.29.1", "numba"],
    "gymnax": ["gymnax"],
    "bsuite": ["bsuite"],
}


@cache
def interpreter(peer: str) -> Path:
    """The peer's Python, under `$REGRETGYM_PEERS` or `.peers`. It is installed on first use."""
    home = Path(os.environ.get("REGRETGYM_PEERS", ".peers")) / peer
    python = home / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists():
        venv.create(home, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-q", *REQUIREMENTS[peer]], check=True)
    return python


def ask(peer: str, **request: Any) -> Any:
    """Send a request to `peers/<peer>_speed.py`, and return the JSON on its last line."""
    script = Path(__file__).parent / "peers" / f"{peer}_speed.py"
    answer = subprocess.run(
        [interpreter(peer), script], input=json.dumps(request), capture_output=True, text=True
    )
    if answer.returncode:
        raise RuntimeError(f"{peer} failed:\n{answer.stderr}")
    return json.loads(answer.stdout.splitlines()[-1])
