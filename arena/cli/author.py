"""`new`, `check` and `rules`."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from arena.base.columns import table
from arena.base.errors import BadInput, MissingToolchain, SetupError
from arena.base.text import listed, one_line, printable, some_of
from arena.bots.starters import KITS, card_kit, copy_kit, strategy_of
from arena.cli import completion, options
from arena.cli.console import Console, note
from arena.games import game_names, get_game
from arena.games.catalogue import BUILT_IN
from arena.games.game import seats_text
from arena.games.narration import rules_markdown
from arena.games.openspiel import PREFIX
from arena.games.openspiel.offered import FINISHED, OFFERED
from arena.process.languages import LANGUAGES
from arena.process.toolchains import is_installed
from arena.referees.finding import find_game, is_game
from arena.referees.game import ProgramGame
from arena.referees.kaggle import is_kaggles
from arena.referees.kits import kit_for, kit_languages
from arena.store.roster import has_strangers
from arena.submissions.check import check_bot, trial_divisions
from arena.submissions.findings import findings_text
from arena.submissions.game_check import check_program_game, game_findings_text
from arena.submissions.lookup import every_submitted
from arena.submissions.submission import bot_to_check
from arena.tournament.file import read_limits
from arena.workers.pools import RunOptions, open_builder


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--lang",
    "language",
    metavar="LANGUAGE",
    shell_complete=lambda context, parameter, begun: [name for name in KITS if name.startswith(begun)],
    help=f"{listed(KITS, 'or')}, or that of a game's own kit.  [default: python]",
)
@click.option("--game", metavar="GAME", shell_complete=completion.games, help="[default: both card games]")
@options.home_option
def new(folder: Path, language: str | None, game: str | None) -> None:
    """Make a working starter bot in FOLDER.

    \b
    Examples:
      arena new mine --lang rust
      arena new mine --game ./tron
    """
    found = find_game(game or BUILT_IN[0].name)
    languages = kit_languages(found)
    if language is None:
        language = next(iter(languages))
    spellings = {name.casefold(): name for name in languages}
    language = spellings.get(language.casefold(), language)
    kit = kit_for(found, language) if game or language not in KITS else card_kit(language)
    copy_kit(kit, folder)
    path = one_line(shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}"))
    strategy = f" Its strategy is in {one_line(str(folder / strategy_of(kit)))}." if strategy_of(kit) else ""
    click.echo(f"Made a {language} bot.{strategy} Next:")
    if game is None:
        click.echo(f"  arena check {path}\n  arena run --bot {path} --bot greedy --bot random")
    else:
        named = one_line(shlex.quote(game))
        click.echo(f"  arena rules {named}\n  arena check {path} --game {named}")
    if language in LANGUAGES and not is_installed(language):
        note(f"This machine has no complete {language} toolchain yet. {LANGUAGES[language].way_to_install}.")


@click.command()
@click.argument("bots", metavar="BOT...", nargs=-1, shell_complete=completion.bots)
@click.option("--all", "everyone", is_flag=True, help="Check every submitted bot.")
@options.games_option("[default: the games of the home's tournaments, or else the card games]")
@options.times_option
@options.seats_option
@options.terms_options
@options.sandbox_options
@options.home_option
def check(
    bots: tuple[str, ...],
    everyone: bool,
    games: tuple[str, ...],
    times: bool,
    seats: int | None,
    rules: tuple[str, ...],
    seed: str | None,
    sandbox: str,
    build_network: bool,
    **limits: int | None,
) -> None:
    """Build a bot, play short matches, and explain every fault. The exit code is 1 if there is one.

    Given a game's folder, test that game.

    \b
    Examples:
      arena check ./mine
      arena check ./tron
    """
    if not (bots or everyone):
        raise BadInput("name a bot to check, such as `arena check ./mine`, or use --all.")
    terms = _Terms(seats, options.read_rules(rules), read_limits(limits), seed or "check")
    run_options = RunOptions(sandbox, build_network)
    # With --game, a name of Kaggle's is an agent.
    folders = [given for given in bots if is_game(given) and not (games and is_kaggles(given))]
    if folders and (len(bots) > 1 or games or everyone):
        raise BadInput(
            f"{folders[0]} is a game. Check it by itself, or name it with --game to check a bot in it."
        )
    if folders:
        passed = _check_game(folders[0], terms, run_options)
    else:
        passed = _check_bots(bots, everyone, games, terms, run_options, times=times)
    click.get_current_context().exit(0 if passed else 1)


class _Terms(NamedTuple):
    seats: int | None
    rules: dict[str, str]
    limits: dict[str, int]
    seed: str


def _check_game(given: str, terms: _Terms, run_options: RunOptions) -> bool:
    with options.open_home() as home:
        game = find_game(given)
        assert isinstance(game, ProgramGame)
        builder = open_builder(home, run_options, Console(), strangers=False)
        findings = check_program_game(home, builder, game, **terms._asdict())
    click.echo(game_findings_text(findings))
    note(f"Stored as {findings.stored_as}.")
    return not findings.faults


def _check_bots(
    bots: Sequence[str],
    everyone: bool,
    games: Sequence[str],
    terms: _Terms,
    run_options: RunOptions,
    *,
    times: bool,
) -> bool:
    divisions = trial_divisions(games, seats=terms.seats, rules=terms.rules, limits=terms.limits)
    passed, resting, unchecked = True, [], []
    with options.open_home() as home:
        found = [bot_to_check(home, bot, note) for bot in bots]
        if everyone:
            for bot in every_submitted(home):
                if any(bot.plays(division.game, division.seats) for division in divisions(home, bot)):
                    found.append(bot)
                else:
                    resting.append(bot.name)
            if resting:
                note(f"Not checked, since they sit out these games or seats: {some_of(resting)}.")
        if not (found or resting):
            raise BadInput("no bot is submitted yet. Enter one with `arena submit`.")
        builder = open_builder(home, run_options, Console(), strangers=has_strangers(home, found))
        for number, bot in enumerate(found):
            try:
                findings = check_bot(home, builder, bot, divisions, seed=terms.seed)
            except MissingToolchain as error:
                unchecked.append(str(error))
                continue
            if number:
                click.echo()
            click.echo(findings_text(findings, program=options.program(), times=times))
            if findings.stored_as:
                note(f"Stored as {findings.stored_as}.")
            passed &= findings.passed
    if unchecked:
        raise SetupError("\n".join(unchecked))
    return passed


@click.command()
@click.argument("game", required=False, shell_complete=completion.games)
@options.home_option
def rules(game: str | None) -> None:
    """Show a game's rules and options, or list the games.

    \b
    Example:
      arena rules crazy-eights
    """
    if game is not None:
        click.echo(printable(rules_markdown(find_game(game))))
    else:
        _list_games()


def _list_games() -> None:
    for name in game_names():
        try:
            game = get_game(name)
        except SetupError as error:
            click.echo(one_line(f"{name} · {error}") + "\n")
            continue
        click.echo(f"{game.name} · {seats_text(game)}\n{game.summary}")
        rows = [[option.name, json.dumps(option.default), option.meaning] for option in game.options]
        click.echo(table(rows, ["option", "default", "meaning"]) + "\n" if rows else "")
    finished = [[PREFIX + name, OFFERED[name].summary] for name in FINISHED]
    click.echo(table(finished, ["finished, with the extra openspiel", ""]))
    raw = [[PREFIX + name, offer.summary] for name, offer in OFFERED.items() if name not in FINISHED]
    headers = ["raw, with the same extra", "They have only OpenSpiel's own text, and no picture."]
    click.echo("\n" + table(raw, headers))
    click.echo("\nKaggle's games are kaggle:NAME, and a game of your own is its folder, such as ./tron.")
    click.echo(f"For a game's full rules: arena rules {listed([*game_names(), f'{PREFIX}NAME'], 'or')}")
