"""Which hand-ins are like each other, like a starter kit or like a built-in bot."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import file_digest, sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.base.bundled import DATA
from arena.base.errors import SetupError
from arena.base.text import counted, some_of
from arena.bots.bot import Bot
from arena.bots.names import BUILT_IN
from arena.bots.starters import KITS, kit_files
from arena.build.taking import built_in, built_in_files, take_path
from arena.classroom import likeness
from arena.classroom.answers import Answers, answers_of, plays_the_same
from arena.classroom.grades import Graded, Grades, Similar
from arena.classroom.waiting import name_of
from arena.model.tournament import Tournament
from arena.store.assignments import HandIn
from arena.store.home import Home
from arena.submissions.lookup import entered
from arena.workers.listener import Listener

_KIT = "the starter kit"
_LIKE_IN_SOURCE = 0.7
_LIKE_IN_PLAY = 0.97
_FEWEST_ANSWERS = 30
_MOST_PAIRS = 20


class _Pair(NamedTuple):
    """Two similar bots, by their rows, and how alike they are."""

    first: int
    second: int
    source: float | None
    play: float | None


def with_similar(home: Home, tournament: Tournament, grades: Grades, listener: Listener) -> Grades:
    """Return the grades with `similar` filled in, and with remarks on what was found."""
    # A team's members have one bot, so any of them stands for all.
    with_files = {row.hand_in.bot_id: row for row in grades.rows if row.hand_in and row.hand_in.source_hash}
    rows = list(with_files.values())
    if not rows:
        return grades
    remarks = list(grades.remarks)
    try:
        answers, known_play = _answers(home, tournament, rows, listener)
    except SetupError as error:
        answers, known_play = [{} for _ in rows], {}
        remarks.append(f"The bots were compared by source alone, since none could be run: {error}")
    known_code = {name: likeness.fingerprints(built_in_files(name)[1]) for name in BUILT_IN}
    known_code[_KIT] = frozenset().union(*map(likeness.fingerprints, _handed_out(tournament)))
    given = frozenset().union(*known_code.values())
    hand_ins = [row.hand_in for row in rows if row.hand_in]
    prints = [likeness.fingerprints(home.sources.files(hand_in.source_hash)) for hand_in in hand_ins]
    models = []
    for row, own_prints, own_answers in zip(rows, prints, answers, strict=True):
        model = _model_of(own_prints, own_answers, given, known_code, known_play)
        models.append(_confirmed(home, tournament, row, model))

    source = likeness.by_source([own_prints - given for own_prints in prints])
    play = likeness.by_play([*answers, *known_play.values()])[: len(rows), : len(rows)]
    _, versions = np.unique([_contents(home, hand_in) for hand_in in hand_ins], return_inverse=True)
    source[np.equal.outer(versions, versions)] = 1
    pairs = _similar_pairs(source, play, models)

    similar = [[model] if model else [] for model in models]
    for pair in pairs:
        similar[pair.first].append(Similar(_id(rows[pair.second]), pair.source, pair.play))
        similar[pair.second].append(Similar(_id(rows[pair.first]), pair.source, pair.play))
    by_bot = dict(zip(with_files, similar, strict=True))
    graded = []
    for row in grades.rows:
        if row.hand_in:
            row = row._replace(grade=replace(row.grade, similar=by_bot.get(row.hand_in.bot_id, [])))
        graded.append(row)
    names = [name_of(row.student) for row in rows]
    remarks += _about_models(names, models)
    remarks += _about_pairs(names, pairs)
    return grades._replace(rows=graded, remarks=remarks)


def _similar_pairs(
    source: likeness.Table, play: likeness.Table, models: Sequence[Similar | None]
) -> list[_Pair]:
    is_alike = (source >= _LIKE_IN_SOURCE) | (play >= _LIKE_IN_PLAY)
    pairs = []
    for a, b in np.argwhere(np.triu(is_alike, 1)).tolist():
        # Two bots that play as the same known one play alike without any copying.
        if source[a, b] >= _LIKE_IN_SOURCE or not (models[a] and models[b]):
            pairs.append(_Pair(a, b, _figure(source[a, b]), _figure(play[a, b])))
    return pairs


def _contents(home: Home, hand_in: HandIn) -> str:
    """Return a text that is the same for identical files, whatever they are called."""
    digests = []
    for path in home.sources.files(hand_in.source_hash).values():
        with path.open("rb") as file:
            digests.append(file_digest(file, "sha256").digest())
    return sha256(b"".join(sorted(digests))).hexdigest()


def _handed_out(tournament: Tournament) -> Iterator[dict[str, Path]]:
    """Yield the files of each kit that its students may have begun with."""
    for language in KITS:
        yield {file.name: file for file in kit_files(language)}
        yield {file.name: file for file in kit_files(f"any-game/{language}")}
    for division in tournament.current_divisions:
        program = division.terms.load_program()
        if program:
            yield {path: file for path, file in program.extras.items() if path.startswith("kits/")}


def _known_bot(home: Home, name: str) -> Bot:
    if name == _KIT:
        return take_path(DATA / "bots" / "starters" / "python", home.sources)
    return built_in(name, home.sources)


def _confirmed(home: Home, tournament: Tournament, row: Graded, model: Similar | None) -> Similar | None:
    """Return the model, unless only its play is alike and the bot's own matches show a difference.

    Random play seldom reaches the close positions in which a small change decides a match.
    """
    if model is None or model.source or row.entrant is None:
        return model
    return model if plays_the_same(home, tournament, row.entrant, _known_bot(home, model.to)) else None


def _answers(
    home: Home, tournament: Tournament, rows: Sequence[Graded], listener: Listener
) -> tuple[list[Answers], dict[str, Answers]]:
    """Return each row's answers, and those of the kit and of the built-in bots that answer at once."""
    known = {name: _known_bot(home, name) for name in (_KIT, "random", "greedy", "careful")}
    bots = [entered(home, row.entrant) for row in rows if row.entrant]
    remaining = iter(answers_of(home, tournament, [*bots, *known.values()], listener))
    by_row = [next(remaining) if row.entrant else {} for row in rows]
    return by_row, dict(zip(known, remaining, strict=True))


def _model_of(
    prints: frozenset[int],
    answers: Answers,
    given: frozenset[int],
    known_code: dict[str, frozenset[int]],
    known_play: dict[str, Answers],
) -> Similar | None:
    """Return the kit or the built-in bot that this bot is, in its code or in its play, or None."""
    agreement = {}
    if len(answers) >= _FEWEST_ANSWERS:
        for name, known in known_play.items():
            same = sum(known.get(position) == move for position, move in answers.items())
            agreement[name] = same / len(answers)
    plays_as = next((name for name, share in agreement.items() if share == 1), None)
    if len(prints) >= likeness.FEWEST_FINGERPRINTS and prints <= given:
        name = max(known_code, key=lambda name: (len(prints & known_code[name]), -len(known_code[name])))
        return Similar(name, 1.0, _figure(agreement.get(name, math.nan)))
    return Similar(plays_as, None, _figure(agreement[plays_as])) if plays_as else None


def _figure(share: float) -> float | None:
    return None if math.isnan(share) else round(float(share), 2)


def _id(row: Graded) -> str:
    """Return what `--person` finds this row by."""
    return row.person.team or row.person.id or row.person.name


def _about_models(names: Sequence[str], models: Sequence[Similar | None]) -> Iterator[str]:
    by_text = defaultdict(list)
    for name, model in zip(names, models, strict=True):
        if model is None:
            continue
        if model.source:
            text = f"The code of {model.to}, with little or nothing added"
        else:
            text = f"Plays as {model.to} does"
        by_text[text].append(name)
    return (f"{text}: {some_of(own)}." for text, own in by_text.items())


def _about_pairs(names: Sequence[str], pairs: Sequence[_Pair]) -> Iterator[str]:
    if pairs:
        yield f"Similar: {counted(len(pairs), 'pair')}. That is a reason to look, and no proof."
    closest_first = sorted(pairs, key=lambda pair: -(pair.source or 0) - (pair.play or 0))
    for pair in closest_first[:_MOST_PAIRS]:
        shares = {"source": pair.source, "play": pair.play}
        figures = [f"{kind} {share:.0%}" for kind, share in shares.items() if share is not None]
        yield f"  {names[pair.first]} and {names[pair.second]}: {', '.join(figures)}"
    if len(pairs) > _MOST_PAIRS:
        yield "  --format json has them all."
