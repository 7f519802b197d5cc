"""The bearer token that callers must show."""

import hmac
import os
import secrets
from dataclasses import dataclass, field

from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError

SETTING = "JUDGEBOARD_API_TOKEN"
_FILE_NAME = "api-token"


@dataclass(frozen=True)
class Token:
    secret: str = field(repr=False)
    kept_in: str

    def admits(self, authorization: str) -> bool:
        scheme, _, shown = authorization.partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(
            shown.strip().encode(), self.secret.encode()
        )


def load_token(database: Database) -> Token:
    """The setting, or else the token in the data folder, which is made once and kept."""
    if secret := os.environ.get(SETTING, "").strip():
        return _checked(Token(secret, SETTING))
    path = database.home / _FILE_NAME
    with database.lock(_FILE_NAME):
        path.touch(mode=0o600)
        if path.stat().st_mode & 0o077:
            raise InputError(f"Other accounts can open {path}. Delete it, and a new token is made.")
        if not path.read_bytes().strip():
            path.write_text(secrets.token_urlsafe(32) + "\n")
        return _checked(Token(path.read_text("latin-1").strip(), str(path)))


def _checked(token: Token) -> Token:
    if not (token.secret.isascii() and token.secret.isprintable()):
        raise InputError(
            f"The token in {token.kept_in} must be one line of ASCII, since it goes in a header."
        )
    return token
