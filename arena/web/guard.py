"""What holds for every request: the security headers, and a bound on what is read."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.web.pages import POLICY
from arena.web.refusal import Refusal

_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_FORM_OVERHEAD = 16 * 1024
_LINGER_SECONDS = 2


class Guard:
    """ASGI middleware around the whole site."""

    def __init__(self, app: ASGIApp, upload_mb: int) -> None:
        self._app = app
        self._upload_mb = upload_mb

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        declared = int(headers.get("content-length", 0))
        is_unread = declared > 0 or "transfer-encoding" in headers
        size = 0

        async def read() -> Message:
            nonlocal is_unread, size
            message = await receive()
            is_unread = message.get("more_body", False)
            size += len(message.get("body", b""))
            return message

        async def bounded_receive() -> Message:
            self._check(declared)
            message = await read()
            self._check(size)
            return message

        async def guarded_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                outgoing = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    outgoing.setdefault(name, value)
                if is_unread:
                    outgoing["Connection"] = "close"
            elif is_unread and not message.get("more_body"):
                # If the connection closes while the client is still sending, it misses the refusal.
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LINGER_SECONDS):
                        while is_unread:
                            await read()
                message = {"type": "http.response.body"}
            await send(message)

        await self._app(scope, bounded_receive, guarded_send)

    def _check(self, size: int) -> None:
        if size > self._upload_mb * 1024 * 1024 + _FORM_OVERHEAD:
            raise Refusal(
                413, f"the upload is over {self._upload_mb} MB. Leave out what the bot does not need."
            )
