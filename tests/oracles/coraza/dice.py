"""Seeded choices that are mostly sound and sometimes odd."""

import random
from collections.abc import Callable, Sequence

NOISE = [
    *"\"\"'',,::||//\\\\  !&@%{}()[]=;.-#`*+?^$<>0aZ_\t\n\b",
    "\\\n",
    "\r\n",
    "%{",
    "\\x",
    *"éK\u017f\u0130\u0131\xa0\ufeff",
]


def spaced(text: str) -> list[str]:
    """A list of words, written without the quotes that would hide them."""
    return text.split()


class Dice(random.Random):
    oddness = 0.0
    """How often a choice comes from the doubtful side."""

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def odd(self) -> bool:
        return self.chance(self.oddness)

    def pick(self, sound: Sequence[str], doubtful: Sequence[str]) -> str:
        return self.choice(doubtful if self.odd() else sound)

    def several(self, make: Callable[[], str], most: int, separator: str = "") -> str:
        return separator.join(make() for _ in range(self.randint(1, most)))

    def name(self, names: Sequence[str]) -> str:
        """One of the names, now and then misspelt or in another letter case."""
        name = self.choice(names)
        if not self.odd():
            return name
        lookalike = name.replace("k", "\u212a").replace("i", "\u0130").replace("S", "\u017f").replace("I", "\u0131")
        return self.choice([name.upper(), name.lower(), name.swapcase(), lookalike, self.mutate(name)])

    def mutate(self, text: str) -> str:
        """One small edit, most often next to punctuation."""
        marks = [at for at, character in enumerate(text) if not character.isalnum()]
        at = self.choice(marks) + self.randint(0, 1) if marks and self.chance(0.6) else self.randint(0, len(text))
        head, tail = text[:at], text[at:]
        noise, length = self.choice(NOISE), self.randint(1, 12)
        edits = [
            tail[1:],
            noise + tail,
            noise + tail[1:],
            tail[1:2] + tail[:1] + tail[2:],
            tail[length:],
            tail[:length] + tail,
        ]
        return head + self.choice(edits)

    def spoil(self, text: str) -> str:
        return self.mutate(text) if self.odd() else text
