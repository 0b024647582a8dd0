"""The owner's token, and the named ones that tell the audit log who acted."""

import hashlib
import hmac
import os
import re
import secrets
from pathlib import Path

import msgspec

from facecase.errors import ConfigError, Refused, Unavailable
from facecase.settings import Settings
from facecase_services.web.secret_file import create_secret


class Holder(msgspec.Struct, frozen=True):
    """The person or program that a token stands for."""

    name: str
    read_only: bool


OWNER = Holder("owner", read_only=False)


class Tokens:
    """Files in the data folder, read at each use, so that a change needs no restart.

    A named token is kept only as its digest, which is the name of its file.
    """

    def __init__(self, settings: Settings) -> None:
        self._owner_file = settings.data_folder / "token"
        self._folder = settings.data_folder / "tokens"

    @property
    def owner(self) -> str:
        """FACECASE_TOKEN, else the generated token."""
        if token := os.environ.get("FACECASE_TOKEN", "").strip():
            return token
        try:
            if not self._owner_file.exists():
                create_secret(self._owner_file, _new_token().encode())
            token = self._owner_file.read_text(encoding="utf-8-sig", errors="replace").strip()
        except OSError as error:
            raise Unavailable(f"cannot read {self._owner_file}: {error.strerror}") from None
        if not token:
            raise Unavailable(f"{self._owner_file} is empty: `facecase token --revoke owner` makes a new token")
        return token

    def holder(self, token: str) -> Holder | None:
        digest = _digest(token)
        return OWNER if hmac.compare_digest(digest, _digest(self.owner)) else _read(self._folder / digest)

    def holders(self) -> list[Holder]:
        return [OWNER, *sorted(self._named().values(), key=lambda holder: holder.name)]

    def add(self, holder: Holder) -> str:
        """Makes a token. This is the only time that it can be seen."""
        if not re.fullmatch(r"\w[\w .@'-]{0,63}", holder.name):
            raise ConfigError("a token's name is up to 64 letters, digits, spaces and any of _ . @ ' -")
        if any(other.name.casefold() == holder.name.casefold() for other in self.holders()):
            raise Refused(f"there is a token named {holder.name} already: revoke it, or choose another name")
        token = _new_token()
        create_secret(self._folder / _digest(token), msgspec.json.encode(holder))
        return token

    def revoke(self, name: str) -> None:
        """Makes a token invalid. Revoking the owner's makes a new one in its place."""
        if name == OWNER.name:
            if os.environ.get("FACECASE_TOKEN"):
                raise Refused("the owner's token comes from FACECASE_TOKEN: change it there")
            self._owner_file.unlink(missing_ok=True)
            return
        paths = [path for path, holder in self._named().items() if holder.name.casefold() == name.casefold()]
        if not paths:
            raise Refused(f"no token is named {name!r}: `facecase token --list` shows them")
        for path in paths:
            path.unlink()

    def _named(self) -> dict[Path, Holder]:
        return {path: holder for path in self._folder.glob("[0-9a-f]*") if (holder := _read(path))}


def _new_token() -> str:
    return secrets.token_hex(24)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="surrogatepass")).hexdigest()


def _read(path: Path) -> Holder | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Holder)
    except (OSError, msgspec.DecodeError):
        return None
