"""Bots' files, kept by their hash, so that editing a bot during a run does no harm."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import file_digest, sha256
from pathlib import Path

from arena.base.durable import sync
from arena.base.errors import StoreError

_HINT = "Submit the bot again, or restore it from a backup."


class SourceStore:
    def __init__(self, root: Path, *, beside: "SourceStore | None" = None) -> None:
        """Open the store at `root`. With `beside`, it is a scratch store for that store's home."""
        self.root = root
        self.home: Path = beside.home if beside else root
        """The home folder. It is never part of a bot, even if it is inside the bot's folder."""

    def folder(self, source_hash: str) -> Path:
        return self.root / "sources" / source_hash

    def has(self, source_hash: str) -> bool:
        return self.folder(source_hash).is_dir()

    def is_intact(self, source_hash: str) -> bool:
        return self.has(source_hash) and hash_of(self.files(source_hash)) == source_hash

    def require_intact(self, source_hash: str) -> None:
        """Raise StoreError if the stored files have changed, so that the bot is not blamed for that."""
        if hash_of(self.files(source_hash)) != source_hash:
            raise StoreError(f"the copy of a bot in {self.folder(source_hash)} is damaged. {_HINT}")

    def paths(self, source_hash: str) -> list[str]:
        if not self.has(source_hash):
            raise StoreError(f"{self.folder(source_hash)} is gone. {_HINT}")
        return _paths(self.folder(source_hash))

    def files(self, source_hash: str) -> dict[str, Path]:
        """Return where each of a version's files is on the disk, by its relative path."""
        return {path: self.folder(source_hash) / path for path in self.paths(source_hash)}

    def add(self, sources: Mapping[str, Path]) -> str:
        """Store a copy of these files under these paths, replacing a damaged one. Return their hash."""
        source_hash = hash_of(sources)
        if self.is_intact(source_hash):
            return source_hash
        with self._staging() as staging:
            for path, source in sources.items():
                (staging / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, staging / path)
            return self._keep(staging)

    def bundle(self, source_hash: str) -> dict[str, bytes]:
        """Return the contents of a version's files by path, to send to another machine."""
        self.require_intact(source_hash)
        return {path: place.read_bytes() for path, place in self.files(source_hash).items()}

    def add_bundle(self, bundle: Mapping[str, bytes]) -> str:
        with self._staging() as staging:
            for path, content in bundle.items():
                (staging / path).parent.mkdir(parents=True, exist_ok=True)
                (staging / path).write_bytes(content)
            return self._keep(staging)

    @contextmanager
    def _staging(self) -> Iterator[Path]:
        (self.root / "sources").mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=".new-", dir=self.root / "sources"))
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _keep(self, staging: Path) -> str:
        # The copy is hashed again, because the original may have been edited meanwhile.
        copies = {path: staging / path for path in _paths(staging)}
        source_hash = hash_of(copies)
        for place in (staging, *staging.rglob("*")):
            sync(place)
        folder = self.folder(source_hash)
        if self.has(source_hash) and not self.is_intact(source_hash):
            shutil.rmtree(folder, ignore_errors=True)
        try:
            staging.rename(folder)
        except OSError:
            if not self.is_intact(source_hash):
                raise
        sync(folder.parent)
        return source_hash


def _paths(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def hash_of(sources: Mapping[str, Path]) -> str:
    digest = sha256()
    for path in sorted(sources):
        with sources[path].open("rb") as file:
            digest.update(os.fsencode(path) + b"\0" + file_digest(file, "sha256").digest())
    return digest.hexdigest()
