"""Who may upload what, and taking an upload in. Nothing here builds or runs it."""

import math
import re
import shutil
import tempfile
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from arena.base.errors import BadInput
from arena.base.text import counted, listed, quoted
from arena.bots.files import SizeLimits
from arena.bots.names import checked_bot_name, name_key
from arena.bots.source_store import SourceStore
from arena.bots.starters import zipped
from arena.build.taking import take_path
from arena.classroom.uploads import take_as_hand_in
from arena.ladder.service import Ladder
from arena.store import roster
from arena.store.home import Home
from arena.store.roster import Submission, SubmittedBot
from arena.submissions.submission import accept

_FILE_NAME_BYTES = 200
_FAILED_NAMES = 3
_REMOVED_NAMES = 10
# Seconds to wait after a failed upload. The usual wait limits new matches, but a failed version plays none.
_AFTER_A_FAILURE = 5


class NotAllowed(Exception):
    """The author may not upload this. The message is for them."""


class TooSoon(Exception):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"your last upload was too recent. Try again in {counted(seconds, 'second')}.")
        self.seconds = seconds


@dataclass(frozen=True)
class Allowance:
    """What each author gets."""

    bots: int
    seconds_between: int
    upload_mb: int
    unpacked: SizeLimits


class Uploads:
    """Accepts or refuses uploads to a ladder."""

    def __init__(self, ladder: Ladder, allowance: Allowance) -> None:
        self.ladder = ladder
        self.allowance = allowance
        # Of two uploads that claim one name at once, the second must see the first.
        self._deciding = threading.Lock()

    def state(self, at: datetime | None = None) -> tuple[str, str]:
        """Return the ladder's public name and the reason why it takes no uploads. Either may be ""."""
        with Home(self.ladder.home_path, create=False) as home:
            return self.ladder.public_name(home), self.ladder.why_shut(home, at)

    def rights_of(self, author: str) -> dict[str, object]:
        """Return what an author has and may still do, with the keys of the API."""
        with Home(self.ladder.home_path) as home:
            own = roster.bots_of(home, author)
            is_shut = self.ladder.why_shut(home)
        return {
            "author": author,
            "bots": [bot.name for bot in own if not bot.is_removed],
            "playing": [bot.name for bot in own if bot.status == "ok"],
            "max_bots": self.allowance.bots,
            "max_mb": self.allowance.upload_mb,
            "wait_seconds": 0 if is_shut else self.wait_seconds(own),
        }

    def download(self, name: str) -> bytes:
        """Return the folder of one of the ladder's games as a zip archive. Raises NotAllowed."""
        plan = self.ladder.settings.plan
        if plan.window.since and datetime.now(UTC) < plan.window.since:
            raise NotAllowed("the ladder has not opened yet, and its game is handed out only then.")
        for division in plan.divisions:
            game = division.terms.load_program()
            if game and game.name == name and game.manifest.download:
                files = {path: place.read_bytes() for path, place in {**game.files, **game.extras}.items()}
                return zipped(files, game.name)
        raise NotAllowed(f"the game {quoted(name)} is not handed out. Ask the organiser.")

    def remove(self, author: str, name: str) -> None:
        """Take a bot that has never passed its check off its author's page. Raises NotAllowed."""
        with Home(self.ladder.home_path) as home, self._deciding, home.writing():
            own = roster.bots_of(home, author)
            submitted = next((bot for bot in own if name_key(bot.name) == name_key(name)), None)
            if submitted is None:
                raise NotAllowed(f"you have no bot {quoted(name)}. Check the name.")
            if submitted.is_handed_in or any(upload.status != "failed" for upload in submitted.submissions):
                raise NotAllowed(
                    f"{submitted.name} is handed in, has passed a check or waits for one. Ask the organiser "
                    "to retire it."
                )
            # A removed bot's name stays its author's, so without a limit anyone could hoard names.
            if sum(bot.is_removed for bot in own) >= _REMOVED_NAMES:
                raise NotAllowed(
                    f"you have removed {_REMOVED_NAMES} bots already. Ask the organiser to retire it."
                )
            roster.retire(home, submitted.name)

    def _require_open(self, home: Home, arrived: datetime) -> None:
        reason = self.ladder.why_shut(home, arrived)
        if reason:
            raise NotAllowed(reason)

    def wait_seconds(self, own: list[SubmittedBot]) -> int:
        """Return the seconds until the author of these bots may upload again.

        The wait is computed from the store, so a restart does not reset it.
        """
        now = datetime.now(UTC)
        waits = [0.0]
        submissions = [submission for bot in own for submission in bot.submissions]
        for submission in submissions:
            elapsed = (now - datetime.fromisoformat(submission.submitted_at)).total_seconds()
            pause = self.allowance.seconds_between
            if submission.status == "failed":
                pause = min(pause, _AFTER_A_FAILURE)
            # An organiser may have given a version a time that has not come yet.
            if elapsed >= 0:
                waits.append(pause - elapsed)
        return math.ceil(max(waits))

    def take(
        self, author: str, name: str, file_name: str, content: IO[bytes], arrived: datetime
    ) -> Submission:
        """Store an upload as a pending version. Without `name`, its manifest or its file gives the name.

        It counts at the time when its last byte `arrived`, however long the rest takes.
        Raises NotAllowed, TooSoon, or BadInput if the upload is not a bot.
        """
        with Home(self.ladder.home_path) as home:
            return self._take(home, author, name, file_name, content, arrived)

    def _take(
        self, home: Home, author: str, name: str, file_name: str, content: IO[bytes], arrived: datetime
    ) -> Submission:
        if name:
            self._require_right(home, author, name, arrived)
        with tempfile.TemporaryDirectory(prefix="arena-") as folder:
            path = Path(folder, "upload", _plain(file_name))
            path.parent.mkdir()
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
            # A source store of its own, so that a refused upload leaves nothing in the home.
            sources = SourceStore(Path(folder), beside=home.sources)
            bot = take_path(path, sources, self.allowance.unpacked, shown_as=path.name)
            with self._deciding:
                self._require_right(home, author, name or bot.name, arrived)
                home.sources.add(sources.files(bot.source_hash))
                with home.writing():
                    submission = accept(home, bot, name=name or None, author=author)
                    submission = roster.set_arrival(home, submission, path.name, arrived)
                    plan = self.ladder.settings.plan
                    divisions = [division.terms for division in plan.divisions]
                    take_as_hand_in(home, submission, author, plan.name, divisions)
                    # An accepted upload must be in time, and `close` must either see it or block it.
                    self._require_open(home, arrived)
        self.ladder.notice_upload()
        return submission

    def _require_right(self, home: Home, author: str, name: str, arrived: datetime) -> None:
        self._require_open(home, arrived)
        submitted = roster.find(home, name)
        key = name_key(submitted.name if submitted else checked_bot_name(name))
        if key in self.ladder.settings.house_names or (
            submitted and not roster.owns(home, author, submitted)
        ):
            raise NotAllowed(f"the name {quoted(name)} belongs to another author. Choose another.")
        own = roster.bots_of(home, author)
        # Bots that never passed do not count, except beyond the first few, so that nobody hoards names.
        failed = [bot.name for bot in own if bot.status == "failed" and name_key(bot.name) != key]
        # A retired bot whose upload waits for its check is about to come back.
        playing = [bot.name for bot in own if bot.status == "ok" or bot.submissions[-1].status == "pending"]
        active = playing + failed[_FAILED_NAMES:]
        if key not in map(name_key, active) and len(active) >= self.allowance.bots:
            raise NotAllowed(
                f"an author may have {counted(self.allowance.bots, 'bot')} here, and you have "
                f"{listed(active)}. Upload under that name, or ask the organiser to retire it.",
            )
        seconds = self.wait_seconds(own)
        if seconds:
            raise TooSoon(seconds)


def _plain(file_name: str) -> str:
    """Return the last part of an uploaded file's name. The uploader chooses it, so it may be any path."""
    last = re.split(r"[/\\]", file_name)[-1].strip()
    if not last.strip(".") or not last.isprintable() or len(last.encode()) > _FILE_NAME_BYTES:
        raise BadInput(
            f"the file's name {quoted(file_name)} cannot be used. Use a name like bot.py or bot.zip."
        )
    if last.lower() == "bot.toml":
        raise BadInput("bot.toml alone is not a bot. Upload a zip archive of its folder.")
    return last
