"""A made-up class of Crazy Eights bots, written by a generator, and copies of them in disguise.

Each bot weighs a few of the same ideas, in one of a few shapes, so honest bots have much in common.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from arena.bots.starters import card_kit, copy_kit, strategy_of

# Each idea in Python, in two wordings, and in JavaScript. M is a move, H the hand, and K a number from 0 to
# 3.
_IDEAS = [
    (
        "sum(c[-1] == M[-1] for c in H)",
        "len([c for c in H if c.endswith(M[-1])])",
        "H.filter(c => c.at(-1) === M.at(-1)).length",
    ),
    ("sum(c[0] == M[0] for c in H)", "[c[0] for c in H].count(M[0])", "H.filter(c => c[0] === M[0]).length"),
    ("(M[0] == '8') * 3", "(3 if M.startswith('8') else 0)", "(M[0] === '8' ? 3 : 0)"),
    (
        "'23456789TJQKA'.find(M[0]) / 4",
        "0.25 * 'A23456789TJQKA'.rfind(M[0]) - 0.25",
        "'23456789TJQKA'.indexOf(M[0]) / 4",
    ),
    ("(M[-1] == 'CDHS'[K]) * 2", "2 * int(M.endswith('CDHS'[K]))", "(M.at(-1) === 'CDHS'[K] ? 2 : 0)"),
    ("(M[:2] == 'QS') * 4", "(4 if M.startswith('QS') else 0)", "(M.slice(0, 2) === 'QS' ? 4 : 0)"),
    ("(M[0] in 'JQKA') * 2", "2 * ('JQKA'.count(M[0]))", "('JQKA'.includes(M[0]) ? 2 : 0)"),
    (
        "(len(H) < 3 + K and M[0] == '8') * 4",
        "(4 if M[0] == '8' and len(H) <= 2 + K else 0)",
        "(H.length < 3 + K && M[0] === '8' ? 4 : 0)",
    ),
    ("(M[:2] == H[-1]) * 2", "2 * H[-1:].count(M[:2])", "(M.slice(0, 2) === H.at(-1) ? 2 : 0)"),
    ("(M[1] in 'DH') * 2", "(2 if M[1] == 'D' or M[1] == 'H' else 0)", "('DH'.includes(M[1]) ? 2 : 0)"),
]
_WORDS = "value worth rate pick option card mine cards held total tally best weigh judge item choice".split()  # noqa: SIM905
_LOOPS = [
    """for line in sys.stdin:
    m = json.loads(line)
    if m["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif m["type"] == "turn":
        print(json.dumps({"id": m["id"], "move": CHOOSE(m["legal"], m["view"]["hand"])}), flush=True)
""",
    """def send(reply):
    sys.stdout.write(json.dumps(reply) + "\\n")
    sys.stdout.flush()

while line := sys.stdin.readline():
    m = json.loads(line)
    if m["type"] == "turn":
        send(dict(id=m["id"], move=CHOOSE(m["legal"], m["view"]["hand"])))
    if m["type"] == "hello":
        send(dict(ready=True))
""",
]
_CHOOSERS = [
    "    return max(legal, key=lambda M: RATE(M, H))\n",
    "    return sorted(legal, key=lambda M: -RATE(M, H))[0]\n",
    "    all = [RATE(M, H) for M in legal]\n    return legal[all.index(max(all))]\n",
]
_PADDING = '''
def describe(cards):
    """Only for debugging."""
    by_suit = {}
    for each in sorted(cards):
        by_suit.setdefault(each[-1], []).append(each[0])
    return " / ".join(f"{suit}: {''.join(ranks)}" for suit, ranks in by_suit.items())

class Statistics:
    def __init__(self):
        self.seen, self.turns = set(), 0

    def update(self, events):
        self.turns += 1
        self.seen.update(event.get("card") for event in events if "card" in event)
'''


@dataclass(frozen=True)
class Student:
    ideas: list[tuple[int, int, int, float]]
    """Each is an idea, its wording, its K and its weight."""
    shape: int
    names: list[str]
    language: str = "python"
    padding: str = ""


def invent(rng: Random) -> Student:
    ideas = [
        (idea, rng.randrange(2), rng.randrange(4), rng.choice([1, 1, -1]) * rng.randint(1, 12) / 4)
        for idea in rng.sample(range(len(_IDEAS)), rng.randint(3, 6))
    ]
    return Student(
        ideas, rng.randrange(12), rng.sample(_WORDS, 5), rng.choice(["python"] * 3 + ["javascript"])
    )


def disguised(original: Student, disguise: str, rng: Random) -> Student:
    """Every copy is renamed. It may also be reordered, padded or translated."""
    copy = replace(original, names=rng.sample(_WORDS, 5))
    if disguise == "reordered":
        return replace(copy, ideas=copy.ideas[::-1])
    if disguise == "translated":
        return replace(copy, language="javascript" if copy.language == "python" else "python")
    return replace(copy, padding=_PADDING) if disguise == "padded" else copy


def write(student: Student, folder: Path) -> None:
    is_python = student.language == "python"
    terms = [
        (_IDEAS[idea][wording if is_python else 2].replace("+ K", f"+ {k}").replace("[K]", f"[{k}]"), weight)
        for idea, wording, k, weight in student.ideas
    ]
    if is_python:
        if student.shape % 2:
            parts = "".join(
                f"def part{i}(M, H):\n    return {weight} * ({term})\n\n"
                for i, (term, weight) in enumerate(terms)
            )
            body = f"    return {' + '.join(f'part{i}(M, H)' for i in range(len(terms)))}\n"
        else:
            parts = ""
            body = "".join(
                [
                    "    SUM = 0\n",
                    *(f"    SUM += ({term}) * {weight}\n" for term, weight in terms),
                    "    return SUM\n",
                ]
            )
        text = (
            f"import json\nimport sys\n{student.padding}\n{parts}def RATE(M, H):\n"
            f"    if M in ('draw', 'pass'):\n        return -1000\n{body}\n"
            f"def CHOOSE(legal, H):\n{_CHOOSERS[student.shape % 3]}\n{_LOOPS[student.shape // 6]}"
        )
    else:
        body = "".join(f"  SUM += {weight} * ({term});\n" for term, weight in terms)
        text = (
            "function RATE(M, H) {\n  if (M === 'draw' || M === 'pass') return -1000;\n"
            f"  let SUM = 0;\n{body}  return SUM;\n}}\n"
            "const CHOOSE = (legal, H) => legal.reduce((a, b) => (RATE(b, H) > RATE(a, H) ? b : a));\n"
            "require('readline').createInterface({ input: process.stdin }).on('line', line => {\n"
            "  const m = JSON.parse(line);\n"
            "  if (m.type === 'hello') console.log(JSON.stringify({ ready: true }));\n"
            "  if (m.type === 'turn') console.log(JSON.stringify({ id: m.id, move: CHOOSE(m.legal, "
            "m.view.hand) }));\n});\n"
        )
    names = dict(zip(("M", "H", "SUM", "RATE", "CHOOSE"), student.names, strict=True))
    folder.mkdir(parents=True)
    text = re.sub(r"(?<!')\b(M|H|SUM|RATE|CHOOSE)\b(?!')", lambda found: names[found[0]], text)
    (folder / ("bot.py" if is_python else "bot.js")).write_text(text)


def write_kit(language: str, folder: Path, mark: int) -> None:
    """Write a starter kit that differs from every other only by a comment."""
    copy_kit(card_kit(language), folder)
    strategy = strategy_of(card_kit(language))
    with (folder / strategy).open("a") as file:
        file.write(f"{'#' if language == 'python' else '//'} number {mark}\n")
