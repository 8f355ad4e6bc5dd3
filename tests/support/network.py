"""Fetchers for tests: quick to retry, and able to run on a made-up internet."""

import httpcore

from selheal_action.fetch.client import FetchLimits, HttpClient
from selheal_action.fetch.fetcher import Fetcher
from selheal_action.fetch.live import LiveFetcher

PUBLIC, OTHER_PUBLIC = "8.0.0.1", "8.0.0.2"


def hasty_fetcher(internet=None, **limits):
    fakes = {"resolve": internet.resolve, "network": internet} if internet else {}
    return Fetcher(LiveFetcher(HttpClient(FetchLimits(**{"back_off": 0.001, **limits}), **fakes)))


class FakeInternet(httpcore.NetworkBackend):
    """A resolver and a transport. Whatever address is dialled, only the test's own site answers."""

    def __init__(self, site, names):
        """Each name has a list of answers, given in turn; the last one repeats."""
        self.site, self.names, self.dialled = site, names, []

    def resolve(self, host):
        if host not in self.names:
            raise OSError("unknown name")
        answers = self.names[host]
        return answers.pop(0) if len(answers) > 1 else answers[0]

    def connect_tcp(self, host, port, timeout=None, local_address=None, socket_options=None):
        self.dialled.append(host)
        return httpcore.SyncBackend().connect_tcp("127.0.0.1", self.site.port, timeout)
