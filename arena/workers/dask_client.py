"""Connecting to a Dask scheduler, and saying why that failed."""

import logging
import warnings
from typing import Any

from arena.base.errors import SetupError
from arena.base.text import one_line

CONNECT_SECONDS = 10


def connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise SetupError(
            'a cluster needs Dask, which is not installed. In the checkout of arena: pip install ".[cluster]"'
        ) from None
    # Dask logs tracebacks for what the messages here explain.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    # A client that fails for any cause but the network is left half open, and hangs the exit for 20 seconds.
    _check_address(address)
    is_secure = address.startswith(("tls://", "wss://"))
    if is_secure:
        _check_certificates(address)
    try:
        # Dask warns about every package that differs on a worker. The differences that matter are reported
        # when the worker gets a task.
        with warnings.catch_warnings(action="ignore"):
            return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except Exception as error:
        hint = (
            "Check that it runs with TLS, and that one authority signed its certificate and yours."
            if is_secure
            else "Start one with `dask scheduler`. If it runs with TLS, its address begins with tls://."
        )
        cause = one_line(str(error)[:200])
        raise SetupError(
            f"no Dask scheduler can be reached at {one_line(address)} ({cause}). {hint}"
        ) from error


def _check_address(address: str) -> None:
    from distributed.comm.addressing import get_address_host_port

    try:
        get_address_host_port(address)
    except (ValueError, AssertionError) as error:
        raise SetupError(
            f"{one_line(address)} is not the address of a Dask scheduler. "
            "Give the one that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from error


def _check_certificates(address: str) -> None:
    from distributed import Security

    try:
        if Security().get_connection_args("client")["ssl_context"]:  # type: ignore[no-untyped-call]
            return
        cause = "none is set"
    except OSError as error:
        cause = f"they cannot be read ({one_line(str(error))})"
    raise SetupError(
        f"{one_line(address)} needs certificates, and {cause}. Name the files in "
        "DASK_DISTRIBUTED__COMM__TLS__CA_FILE, DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and "
        "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY."
    )
