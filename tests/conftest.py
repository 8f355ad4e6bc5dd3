"""Keeps the machine's own settings out of the tests, and lets CI treat a skipped test as a failed one."""

import os
import re

import pytest
from hypothesis import HealthCheck, settings

AMBIENT = re.compile(
    r"(?:GIT|GITHUB|GH|GITEA|RUNNER|ACTIONS|INPUT|SELHEAL|TYPESAFE|OLLAMA|PRE_COMMIT)_\w+|CI|(?:NO|FORCE)_COLOR"
    r"|(?i:(?:http|https|all|no)_proxy)"
)
# Tests with these markers download packages or a model, which may take the machine's proxy.
DOWNLOADING = {"install", "workflow", "ollama"}
LOOPBACK = "localhost,127.0.0.1,::1"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

proxies_key = pytest.StashKey[dict]()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail each test that would be skipped")


def pytest_configure(config):
    """Before any import or fixture, since those read the environment too."""
    ambient = {name: value for name, value in os.environ.items() if AMBIENT.fullmatch(name)}
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    config.stash[proxies_key] = {name: value for name, value in ambient.items() if name.lower().endswith("_proxy")}
    if getattr(config.option, "numprocesses", None) and not hasattr(config, "workerinput"):
        return  # xdist's workers inherit the environment, and each does this for itself
    for name in ambient:
        patch.delenv(name)
    patch.setenv("GIT_CONFIG_GLOBAL", str(config.rootpath / "tests" / "support" / "gitconfig"))
    patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    patch.setenv("GIT_TERMINAL_PROMPT", "0")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with pytest.MonkeyPatch.context() as patch:
        proxies = item.config.stash[proxies_key]
        if proxies and any(marker.name in DOWNLOADING for marker in item.iter_markers()):
            exempt = ",".join(filter(None, [LOOPBACK, proxies.get("no_proxy"), proxies.get("NO_PROXY")]))
            for name, value in {**proxies, "no_proxy": exempt, "NO_PROXY": exempt}.items():
                patch.setenv(name, value)
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return failed_if_skipped((yield), collector.config)


def failed_if_skipped(report, config):
    if report.skipped and config.option.no_skips and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"{report.longrepr[2]} (and --no-skips allows no skip)"
    return report
