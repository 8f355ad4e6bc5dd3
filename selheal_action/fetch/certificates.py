"""Whose certificates are trusted, for pages and for the forge alike."""

from __future__ import annotations

import os
import ssl

import httpx

from selheal_action.errors import UsageError

CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_DIR")


def tls_context() -> ssl.SSLContext:
    """Raises UsageError when the environment names certificates that can't be read."""
    context = _authorities()
    # From 3.13 on, Python refuses a chain that lacks a key identifier or a key usage. Browsers accept it.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _authorities() -> ssl.SSLContext:
    name = next((name for name in CA_VARIABLES if os.environ.get(name)), None)
    if name is None:
        context = httpx.create_ssl_context()
        context.load_default_certs()
        return context
    path = os.environ[name]
    try:
        return ssl.create_default_context(**{"capath" if name.endswith("DIR") else "cafile": path})  # type: ignore[arg-type]
    except OSError as error:
        raise UsageError(f"the certificates that {name} names can't be read: {error}") from None
