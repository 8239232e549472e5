import pytest

from arena.base.errors import BadInput
from arena.store import tokens
from arena.store.home import Home
from tests.cli_helper import Arena


def test_a_token_is_printed_once_stored_hashed_and_revoked_by_author(tmp_path):
    arena = Arena(tmp_path)
    (secret,) = arena("token", "add", "Ada").stdout.split()
    assert not any(secret.encode() in path.read_bytes() for path in arena.home.glob("arena.db*"))
    with Home(arena.home) as home:
        assert tokens.author_of(home, secret) == "Ada"
        assert arena("token", "revoke", "ada").stdout == "Revoked 1 token of Ada.\n"
        assert tokens.author_of(home, secret) is None
    listed = arena("token", "list").stdout
    assert "revoked" in listed
    assert secret not in listed


def test_one_token_is_revoked_by_its_number_or_by_itself(tmp_path):
    with Home(tmp_path) as home:
        secrets = [tokens.add(home, "Ada") for _ in range(3)]
        tokens.revoke(home, "1")
        tokens.revoke(home, secrets[2])
        assert [tokens.author_of(home, secret) for secret in secrets] == [None, "Ada", None]
        with pytest.raises(BadInput, match='Did you mean "Ada"'):
            tokens.revoke(home, "Adda")
        with pytest.raises(BadInput, match="empty"):
            tokens.add(home, " ")
