"""A request that the server turns down."""

from __future__ import annotations

from http import HTTPStatus

FAULT = "The rules have a fault here. The host's page says where."
"""A fault's own message may tell secrets."""

_STATUS = {
    "bad_request": HTTPStatus.BAD_REQUEST,
    "host_key": HTTPStatus.UNAUTHORIZED,
    "forbidden": HTTPStatus.FORBIDDEN,
    "not_found": HTTPStatus.NOT_FOUND,
    "too_large": HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    "limit": HTTPStatus.TOO_MANY_REQUESTS,
    "storage": HTTPStatus.SERVICE_UNAVAILABLE,
}


class Refused(Exception):
    """It has the shape of the rules' own `Refusal`. Only theirs has a `source`."""

    def __init__(self, condition: str, text: str, source: str | None = None) -> None:
        super().__init__(text)
        self._fields = {"condition": condition, "text": text, "source": source}
        self.status = HTTPStatus.CONFLICT if source else _STATUS.get(condition, HTTPStatus.CONFLICT)

    def __reduce__(self) -> tuple[type[Refused], tuple[str | None, ...]]:
        return Refused, tuple(self._fields.values())

    def to_json(self) -> dict[str, str | None]:
        return self._fields
