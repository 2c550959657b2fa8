"""ASGI middleware that rejects cross-origin requests, unknown host names and oversized requests."""

import socket
from collections.abc import Iterable
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_MAX_BODY_BYTES = 1 << 20
_MAX_QUERY_BYTES = 1 << 13

_RESPONSE_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; frame-ancestors 'none'; base-uri 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),
]


class SecurityMiddleware:
    """Validates each HTTP request to `app`, and adds security headers to each response.

    Args:
        app: The application to wrap.
        allowed_hosts: Host names to accept in addition to "localhost", the name of this machine
            and IP addresses.
    """

    def __init__(self, app: ASGIApp, allowed_hosts: Iterable[str]) -> None:
        self._app = app
        self._allowed_hostnames = {
            hostname.lower() for hostname in ("localhost", socket.gethostname(), *allowed_hosts)
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received_byte_count = 0

        async def receive_with_size_limit() -> Message:
            nonlocal received_byte_count
            message = await receive()
            received_byte_count += len(message.get("body", b""))
            if received_byte_count > _MAX_BODY_BYTES:
                raise HTTPException(
                    413,
                    f"the request body exceeds {_MAX_BODY_BYTES:,} bytes; "
                    "split it into several requests",
                )
            return message

        async def send_with_security_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS]
            await send(message)

        app = self._app
        if rejection := self._check_request(scope):
            status_code, error_message = rejection
            app = JSONResponse({"error": error_message}, status_code)
        return await app(scope, receive_with_size_limit, send_with_security_headers)

    def _check_request(self, scope: Scope) -> tuple[int, str] | None:
        """Return the status code and message that reject the request, or None to accept it."""
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self._is_allowed_host(host):
            return 403, f"Host {host!r:.80} is not allowed; start the server with --allow-host NAME"
        fetch_site = headers.get("sec-fetch-site")
        # A link from another site may open the explorer's page.
        is_page_navigation = scope["path"] == "/" and headers.get("sec-fetch-mode") == "navigate"
        if fetch_site in ("cross-site", "same-site") and not is_page_navigation:
            return 403, f"cross-origin requests are not allowed (Sec-Fetch-Site: {fetch_site})"
        origin = headers.get("origin")
        if origin is not None and origin.partition("//")[2] != host:
            return 403, f"cross-origin requests are not allowed (Origin: {origin:.80})"
        if len(scope["query_string"]) > _MAX_QUERY_BYTES:
            return 414, f"the query string exceeds {_MAX_QUERY_BYTES:,} bytes; send it with POST"
        return None

    def _is_allowed_host(self, host: str) -> bool:
        """Return whether the Host header `host` is an allowed name or an IP address.

        This prevents DNS rebinding: another site can resolve its own name to this machine, but its
        requests then carry that name in the header, and never an IP address.
        """
        is_ipv6 = host.startswith("[")
        hostname = host.rpartition("]")[0][1:] if is_ipv6 else host.partition(":")[0]
        if hostname.lower() in self._allowed_hostnames:
            return True
        try:
            ip_address(hostname)
        except ValueError:
            return False
        return True
