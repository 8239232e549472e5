"""Gradescope: folders such as `submission_123456`. Their owners and times are only in the metadata file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from arena.base.errors import BadInput
from arena.base.text import one_line
from arena.bots.files import is_file_within
from arena.bots.project import Tables
from arena.classroom.sites.site_file import Owner, SiteFile
from arena.model.people import Sender

NAME = "Gradescope"

_METADATA = "submission_metadata.yml"
_METADATA_MB = 50


def site_files(folder: Path, entries: Sequence[Path]) -> Iterator[SiteFile]:
    if not is_file_within(folder, folder / _METADATA):
        return
    yield SiteFile(folder / _METADATA)
    metadata = _read(folder / _METADATA)
    for entry in entries:
        senders = tuple(map(_sender, metadata[entry.name][":submitters"].items()))
        if senders:
            key = " ".join(sorted(sender.id or sender.name for sender in senders))
            labels = [f"{sender.name}_{sender.id.partition('@')[0]}" for sender in senders]
            bot = labels[0] if len(senders) == 1 else "_".join(label.rpartition("_")[2] for label in labels)
            created = metadata[entry.name][":created_at"].text()
            name = "" if entry.is_dir() else entry.name
            yield SiteFile(entry, Owner(key, bot, senders), name, attempt=entry.name, at=_time(created))


def _read(path: Path) -> Tables:
    import yaml

    hint = "Export the submissions again."
    if path.stat().st_size > _METADATA_MB * 1024 * 1024:
        raise BadInput(f"{_METADATA} is larger than {_METADATA_MB} MB. {hint}")
    try:
        # This loader makes only strings, lists and dicts, so an id keeps its leading zeros.
        metadata = Tables(yaml.load(path.read_bytes(), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        cause = one_line(" ".join(str(error).split())[:200])
        raise BadInput(f"{_METADATA} cannot be read ({cause}). {hint}") from None
    if not any(metadata[name][":submitters"].items() for name in metadata.names()):
        raise BadInput(f"{_METADATA} names no submitter. {hint}")
    return metadata


def _sender(submitter: Tables) -> Sender:
    name, *ids = (submitter[key].text().strip() for key in (":name", ":sid", ":email"))
    return Sender((name,), tuple(text for text in ids if text not in ("", "~", "null")))


def _time(text: str) -> datetime | None:
    """Parse a time as Ruby writes it: 2027-03-04 21:15:09.123456000 Z. In YAML, no zone means UTC."""
    time = re.sub(r"\s+(?=[-+]\d)", "", text)
    time = re.sub(r"\s*(Z|UTC)$", "+00:00", time)
    with suppress(ValueError, OverflowError):
        found = datetime.fromisoformat(time)
        if not found.tzinfo:
            found = datetime.fromisoformat(f"{time}+00:00")
        return found.astimezone()
    return None
