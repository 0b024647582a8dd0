"""Posts events, signed as the Standard Webhooks specification says."""

import asyncio
import base64
import hmac
import ssl
import time
from urllib.parse import quote

import httpx

from facecase.errors import ConfigError, Refused, Unavailable
from facecase.events import Event
from facecase.settings.notify import Webhook
from facecase_services.notify.payload import is_asked_for, payload
from facecase_services.notify.pictures import Pictures
from facecase_services.notify.relay import trust

_NEVER = {400, 413, 422}
"""Answers that object to this one event. Sending it again would only hold up the rest."""


class Hook:
    def __init__(self, webhook: Webhook, pictures: Pictures) -> None:
        self._webhook, self._pictures, self.timeout = webhook, pictures, webhook.timeout
        try:
            self._url = httpx.URL(webhook.url)
        except httpx.InvalidURL:
            raise ConfigError("a webhook's `url` is not a valid address") from None
        # httpx limits each read, so a receiver that answers byte by byte could outlast the turn. asyncio limits all.
        self._runner = asyncio.Runner()
        self._client = httpx.AsyncClient(verify=trust(webhook), trust_env=False, timeout=None)

    def tend(self) -> None:
        pass

    def wants(self, event: Event) -> bool:
        return is_asked_for(self._webhook, event)

    def deliver(self, event: Event) -> None:
        body = payload(self._pictures, self._webhook, event)
        try:
            status = self._runner.run(asyncio.wait_for(self._post(quote(event.id, safe=""), body), self.timeout))
        except TimeoutError:
            raise Unavailable(f"{self._url.host} did not answer within {self.timeout:g} s") from None
        except (httpx.HTTPError, ssl.SSLError) as error:
            # Only a failure to connect is quoted: others may repeat the request, and the URL may be a secret.
            cause = error if isinstance(error, httpx.ConnectError) else type(error).__name__
            raise Unavailable(f"cannot post to {self._url.host} ({cause})") from None
        if not httpx.codes.is_success(status):
            raise (Refused if status in _NEVER else Unavailable)(f"{self._url.host} answered {status}")

    async def _post(self, message_id: str, body: bytes) -> int:
        now = str(int(time.time()))
        signature = hmac.digest(self._webhook.signing_key(), f"{message_id}.{now}.".encode() + body, "sha256")
        headers = {
            "content-type": "application/json",
            "user-agent": "facecase",
            "webhook-id": message_id,
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        headers |= {name.lower(): value.strip() for name, value in self._webhook.headers.items()}
        async with self._client.stream("POST", self._url, content=body, headers=headers) as response:
            return response.status_code
