import subprocess
import sys


def test_reading_a_spec_loads_no_heavy_library():
    script = (
        "import sys; from plycourt_agents.specs import parse_agent;"
        "from plycourt_protocol.games import parse_game;"
        "parse_agent('alpha-beta', parse_game('connect4'));"
        "print({'numba', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
