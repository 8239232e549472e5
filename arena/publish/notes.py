"""What a student's feedback note may reveal about cards and about classmates."""

import re
from collections.abc import Sequence

from arena.bots.names import folded, orders_of
from arena.model.match import Match
from arena.model.parts import Disqualification
from arena.model.people import Person
from arena.model.tournament import Tournament
from arena.publish.cards import hides_all_cards, why_cards_hidden
from arena.store import roster
from arena.store.home import Home


class NoteRules:
    def __init__(self, home: Home, tournament: Tournament, everyone: Sequence[Person]) -> None:
        self._home = home
        self._personal = set().union(*map(_names_and_ids, everyone))
        submitted = {submission.source_hash for bot in roster.every(home) for submission in bot.submissions}
        entrants = tournament.entrants.values()
        self.teachers_bots = {
            entrant.id: entrant.name
            for entrant in entrants
            if entrant.built_in or entrant.source_hash not in submitted
        }
        """By id, the names of the only other bots that a note may name."""
        self.needs_other_deals = hides_all_cards(tournament)
        """Whether notes must describe extra matches played for the notes, instead of the tournament's."""

    def may_tell(self, match: Match) -> bool:
        return not why_cards_hidden(self._home, match)

    @staticmethod
    def reason_for(why: Disqualification) -> str:
        """Return why a bot was disqualified, without the message of the fault, which can name cards."""
        return why.reason

    def name_of(self, opponent: str, otherwise: str) -> str:
        """Return an opponent's name if it is one of the teacher's bots, or else `otherwise`."""
        return opponent if opponent in self.teachers_bots.values() else otherwise

    def without_classmates(self, text: str, reader: Person) -> str:
        """Return a bot's output or the names of its files, without other students' names and ids."""
        # A capital or a digit begins a word too, as in "AmyWuBot" and "amywu2".
        parts = re.split(r"([A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+|\d+)", text)
        own = _names_and_ids(reader)
        # The words are at the odd indexes of `parts`, with what separates them in between.
        words = [folded(word) for word in parts[1::2]]
        for start in range(len(words)):
            for end in range(min(start + 5, len(words)), start, -1):
                run = "".join(words[start:end])
                if run in self._personal and run not in own:
                    parts[2 * start + 1 : 2 * end] = ["(a classmate)", *[""] * (2 * (end - start) - 2)]
                    words[start:end] = ["?"] * (end - start)
                    break
        return "".join(parts)


def _names_and_ids(person: Person) -> set[str]:
    # Shorter names and ids would also match ordinary words and numbers.
    texts = map(folded, (*orders_of(person.name), person.id, *person.other_ids))
    return {text for text in texts if len(text) > 3}
