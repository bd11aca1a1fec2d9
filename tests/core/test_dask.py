import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
MANUAL = ROOT / "docs" / "python.md"

# An audit hook runs before the call that it reports, so nothing can leave this machine.
LOOPBACK_ONLY = """
import sys
addresses = []
def watch(event, arguments):
    if event in ("socket.bind", "socket.connect"):
        addresses.append(arguments[1][0])
        assert addresses[-1] == "127.0.0.1", addresses
sys.addaudithook(watch)
"""
CHECKS = """
expected = np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0]
for each in (chunked, distributed):
    np.testing.assert_allclose([each.intercept_, *each.coef_], expected, atol=1e-13)
assert set(addresses) == {"127.0.0.1"}, addresses
"""


def test_the_manual_s_recipe_fits_on_a_loopback_cluster(tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data")  # the examples write files beside it
    blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    script = "\n".join([LOOPBACK_ONLY, *blocks, CHECKS])
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=120)
