import subprocess
import sys
from pathlib import Path

from tests.support.heal import until

KILLED = """
import os, signal
from core.desks.metric.reading.tables.scratch import scratch_folder
(scratch_folder() / "salaries.parquet").write_text("private")
print(scratch_folder(), flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_converted_tables_do_not_outlive_a_killed_process():
    folder = Path(subprocess.run([sys.executable, "-c", KILLED], capture_output=True, text=True).stdout.strip())
    assert folder.is_absolute()
    until(lambda: not folder.exists())
