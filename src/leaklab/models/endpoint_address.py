"""An endpoint as a user names it, `http(s)://host/v1#model-name`, and the secrets that go with it."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from leaklab.files.errors import UserError

# Local servers are given keys such as "x" or "EMPTY", which ordinary text may hold too.
_SHORTEST_SECRET = 8


def is_endpoint(model: str) -> bool:
    return bool(re.match(r"\s*https?://", model, re.IGNORECASE))


@dataclass(frozen=True)
class Address:
    """Only `url` and `model` may be shown. `base_url` keeps any user and password."""

    url: str
    model: str
    base_url: str = field(repr=False)
    query: dict[str, str] = field(repr=False)
    key: str = field(repr=False)

    def without_secrets(self, text: str) -> str:
        password = urlsplit(self.base_url).password or ""
        for secret in (self.key, password, unquote(password), *self.query.values()):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "***")
        return text


def address_of(model: str) -> Address:
    try:
        parts = urlsplit(model.strip())
        is_sound = is_endpoint(model) and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or re.search(r"\s", parts.netloc):
        # What was typed may hold a password, so it is not repeated.
        raise UserError("an endpoint has the form http://host:8000/v1#model-name, and this URL has not.")
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UserError("OPENAI_API_KEY holds a line break or a character that is not ASCII. Set it again.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return Address(
        url=f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}",
        model=unquote(parts.fragment),
        base_url=f"{parts.scheme}://{parts.netloc}{path}",
        query=dict(parse_qsl(parts.query)),
        key=key,
    )
