"""The right to upload as an author. Only a token's hash is kept, so a copy of the store grants nothing."""

import secrets
from hashlib import sha256
from typing import NamedTuple

import msgspec

from arena.base.errors import BadInput
from arena.base.text import quoted, suggestion
from arena.base.timestamps import timestamp
from arena.bots.names import checked_author, name_key
from arena.store.damage import unreadable_as
from arena.store.home import Home


class Token(NamedTuple):
    id: int
    author: str
    created_at: str
    revoked_at: str | None
    owner_id: int | None
    """In a class, the person or team whose token it is."""


def add(home: Home, author: str, owner_id: int | None = None) -> str:
    """Make a token and return it. It cannot be read again."""
    author = checked_author(author)
    if not author:
        raise BadInput("the author is empty. Give the name that the leaderboard should show.")
    secret = f"arena_{secrets.token_urlsafe(32)}"
    with home.writing():
        query = "INSERT INTO tokens (author, digest, created_at, owner_id) VALUES (?, ?, ?, ?)"
        home.db.execute(query, (author, _digest(secret), timestamp(), owner_id))
    return secret


def set_owner(home: Home, token: Token, owner_id: int) -> None:
    home.db.execute("UPDATE tokens SET owner_id = ? WHERE id = ?", (owner_id, token.id))


def every(home: Home) -> list[Token]:
    """Return all tokens, the oldest first, including revoked tokens."""
    rows = home.db.execute(f"SELECT {', '.join(Token._fields)} FROM tokens ORDER BY id").fetchall()
    with unreadable_as(home.path, "a token"):
        return msgspec.convert(rows, list[Token])


def author_of(home: Home, secret: str) -> str | None:
    """Return the token's author, or None if the token is unknown or revoked."""
    query = "SELECT author FROM tokens WHERE digest = ? AND revoked_at IS NULL"
    row = home.db.execute(query, (_digest(secret),)).fetchone()
    return row[0] if row else None


def revoke(home: Home, which: str) -> list[Token]:
    """Revoke tokens, given a token, an author or a token's number. Return the tokens that were valid."""
    with home.writing():
        known = every(home)
        row = home.db.execute("SELECT id FROM tokens WHERE digest = ?", (_digest(which.strip()),)).fetchone()
        # Authors come before numbers, because a class may use student numbers as names.
        named = [token for token in known if name_key(token.author) == name_key(which)]
        number = str(row[0]) if row else which.strip().removeprefix("#")
        named = named or [token for token in known if str(token.id) == number]
        if not named:
            hint = suggestion(which, (token.author for token in known))
            raise BadInput(f"no token has the author or the number {quoted(which, 16)}. {hint}")
        valid = [token for token in named if not token.revoked_at]
        home.db.executemany(
            "UPDATE tokens SET revoked_at = ? WHERE id = ?", [(timestamp(), token.id) for token in valid]
        )
    return valid


def _digest(secret: str) -> str:
    # A token is 256 random bits, so a slow, salted hash would add nothing.
    return sha256(secret.encode(errors="replace")).hexdigest()
