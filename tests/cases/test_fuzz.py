import subprocess
import sys
from pathlib import Path


def test_the_parsers_survive_damage_under_a_memory_cap(settings):
    command = [sys.executable, "-m", "tests.cases.fuzz", settings.data]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
