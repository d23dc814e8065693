import gc
import os
import signal

import pytest
from forking import run_plycourt


def pytest_configure(config):
    # A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.set_threshold(1_000_000)  # compiling makes many objects, and little garbage
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it, before numpy is loaded
    # Compiled code is keyed by its sources, so one cache can serve every run of the tests.
    os.environ["PLYCOURT_CACHE"] = str(config.rootpath / ".pytest_cache" / "compiled")
    # The key that signs results files, and servers' private files, stay out of the real home.
    os.environ["XDG_DATA_HOME"] = str(config.rootpath / ".pytest_cache" / "data")
    os.environ["XDG_STATE_HOME"] = str(config.rootpath / ".pytest_cache" / "state")
    # Commands take turns at the machine's cores. One test's commands must not wait for another's.
    os.environ["PLYCOURT_CORE_GROUP"] = str(os.getpid())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a test may not be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture
def plycourt(tmp_path):
    """Run the real command in an empty folder, and check its exit status."""

    def run(*args, status=0, stdin="", env=None, **options):
        done = run_plycourt(args, tmp_path, stdin, env, **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert status == 0 or "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def here(tmp_path, monkeypatch):
    """Work in the folder that `plycourt` runs in."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
