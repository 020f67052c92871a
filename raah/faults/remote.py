"""A project's source maps on another machine's Raah."""

from typing import Any
from urllib.parse import quote

import httpx

from raah.errors import RaahError
from raah.faults.mappings import BadSourceMap
from raah.faults.maps import MapTooLarge


class RemoteMaps:
    def __init__(self, url: str, key: str, project_id: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise RaahError(f"The address must look like https://raah.example.com; it is {url}")
        if not (key.isascii() and key.isprintable()):
            raise RaahError("The API key has characters that no key has.")
        self._url = url.rstrip("/")
        self._path = f"/api/v1/projects/{quote(project_id, safe='')}/sourcemaps/"
        self._client = httpx.Client(headers={"Authorization": f"Bearer {key}"}, timeout=120)

    def upload(self, release: str, file: str, content: bytes) -> bool:
        fields = {"release": release, "file": file}
        return bool(self._call("POST", wanted="has_sources", data=fields, files={"map": ("map", content)}))

    def listed(self, release: str | None) -> list[dict[str, Any]]:
        return list(self._call("GET", wanted="results", params={} if release is None else {"release": release}))

    def delete(self, pk: int) -> None:
        self._call("DELETE", f"{pk}/")

    def _call(self, method: str, item: str = "", wanted: str = "", **content: Any) -> Any:
        try:
            reply = self._client.request(method, f"{self._url}{self._path}{item}", **content)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise RaahError(f"{self._url} cannot be reached: {error}") from None
        if reply.status_code == 204:
            return None
        if reply.is_redirect:
            raise RaahError(f"{self._url} redirects to {reply.headers.get('Location')}. Give Raah’s own address.")
        try:
            body = reply.json()
            if reply.is_success:
                return body[wanted]
            code, detail = body["error"], body["detail"]
        except (ValueError, KeyError, TypeError):
            hint = "A proxy before Raah limits the size of requests." if reply.status_code == 413 else "Is it Raah?"
            raise RaahError(f"{self._url} answered with status {reply.status_code}. {hint}") from None
        raise (BadSourceMap if code in (BadSourceMap.code, MapTooLarge.code) else RaahError)(detail)
