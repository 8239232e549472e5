"""Stored tournaments, refereed in this process, so that a test of the pages need start no bot."""

from hashlib import sha256

from arena.games import get_game
from arena.games.keys import seating
from arena.match.record import Division, Fault, Note
from arena.match.referee import Forfeit, play_match
from arena.protocol.wire import Limits
from arena.roster.bot import Bot, Recipe
from arena.store import matches, recording
from arena.store.packing import pack
from arena.store.tournaments import DivisionPlan
from arena.tournament.enrol import enrol
from arena.tournament.plan import Plan
from arena.tournament.wanted import reschedule

MARKUP = "</script><img src=x onerror=alert(1)>"
SECRET_LOG = "a secret in the log"


class Player:
    """`noter` writes a note and a log, and `clumsy` forfeits in seat 1. All make the first legal move."""

    def __init__(self, name):
        self.name = name

    def begin(self, match, seat, record):
        self.seat, self.record = seat, record

    def choose(self, match):
        index = len(self.record.moves)
        if self.name == "noter":
            self.record.notes.append(Note(index, self.seat, MARKUP))
            self.record.logs[self.seat] = SECRET_LOG
        if self.name == "clumsy" and self.seat == 1:
            raise Forfeit(Fault(index, self.seat, "illegal", f"it played {MARKUP}", log=SECRET_LOG))
        return match.legal[0]

    def finish(self, match, places):
        pass


def division(game, seats=2, **rules):
    return Division(game, game, seats, get_game(game).rules(seats, rules), Limits(), 1)


def bot(name):
    return Bot(name, MARKUP, sha256(name.encode()).hexdigest(), Recipe(("true",)))


def play(home, name, names, divisions, *, deals=3, kind="round-robin", rotations=None):
    """Store the missing matches of these rotations, by default all. Return the tournament."""
    plan = Plan(
        name, [*map(bot, names)], [DivisionPlan(terms, deals) for terms in divisions], kind, seed="web"
    )
    with home.writing():
        tournament, bots = enrol(home, plan)
        for want in reschedule(home, tournament, 200):
            terms = want.division.terms
            for table in want.tables:
                seated = [bots[each] for each in table.entrants]
                labels = [f"{each.name.casefold()}@{each.version}" for each in seated]
                for rotation in rotations or range(terms.seats):
                    leg = []
                    for number in range(table.complete_deals, deals):
                        deal = matches.deals_at(tournament.seed, terms, labels)(number)
                        order = seating(deal, terms.seats, rotation)
                        players = [Player(seated[each].name) for each in order]
                        leg.append(pack(number, order, play_match(terms.load_game(), terms, deal, players)))
                    recording.add_leg(home, want.division, table.id, rotation, leg)
    return tournament
