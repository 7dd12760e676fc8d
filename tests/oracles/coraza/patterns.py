"""Generates regular expressions."""

from dice import Dice, spaced

ATOMS = spaced(r"""
    a b ab admin Z 0 - _ / é 日 . ^ $ \d \D \s \S \w \W \b \B \A \z \. \/ \\ \- \_ \< \" \t \n \a \f \v \r \0 \12
    \777 \x41 \x{41} \x{10FFFF} \xff \x80 \xc3\xa9 \x{e9} \x{ff01} \\xff \Qa(*\E \Q\E \pL \PN \p{Greek} \p{^Lu}
    \p{Any} { } ] a{,5} a{01} (?i) (?-s) (?imsU-i) (?)
""")
ODD_ATOMS = spaced(r"""
    \ \1 \8 \18 \Z \h \R \K \e \C \G \E \Q \cA \u0041 \é \x \xg1 \x4 \x{} \x{110000} \x{4 \x{f} \p \pX \pl \p{
    \p{} \p{greek} \p{Letter} \p{Old_Italic} \p{LC} \p{L&} \p{Cn} \p{ASCII} \p{Assigned} \p{l_u} \P{^Han} \p^
    \k<n> ( ) [ [] [^] * + ? (?x) (?-) (?i-) (?--i) (?P=n) (?#c) (? (?P< (?< (?P<n (?i {2} (*F)
""")
MEMBERS = spaced(
    r"a a-z 0-9 A-F \d \W \s - ^ [ . \] \- \\ é-ü \x00-\x1f \x7f-\xff \pL [:alpha:] [:^word:] \0-\7 \n | ("
)
ODD_MEMBERS = spaced(r"z-a a-\d \d-a \b \A \Q \1 ] [:foo:] [: :] [:Alpha:] --/ +-- \p{Nope} \x{100}-\xff a-\ \pL-z ü-é")
OPENINGS = ["(", "(?:", "(?i:", "(?s-i:", "(?P<n>", "(?<n_1>", "(?P<1>"]
ODD_OPENINGS = ["(?=", "(?!", "(?<=", "(?<!", "(?>", "(?|", "(?P<>", "(?<a-b>", "(?'n'", "(?-:", "(?P<é>", "(?x:"]
REPEATS = ["*", "+", "?", "*?", "+?", "??", "{2}", "{0}", "{1,}", "{0,3}", "{2,5}?", "{0,}", "{10}", "{31,32}"]
ODD_REPEATS = [
    "**",
    "++",
    "?+",
    "*??",
    "{2}{3}",
    "{1000}",
    "{1001}",
    "{501,}",
    "{100}",
    "{3,2}",
    "{1,99999999999}",
    "{2",
    "{1,02}",
]


def pattern(dice: Dice, depth: int = 2) -> str:
    def item() -> str:
        roll = dice.random()
        if roll < 0.2:
            text = "[" + dice.choice(["", "", "^"]) + dice.several(lambda: dice.pick(MEMBERS, ODD_MEMBERS), 3) + "]"
        elif roll < 0.45 and depth:
            text = dice.pick(OPENINGS, ODD_OPENINGS) + pattern(dice, depth - 1) + ")"
        else:
            text = dice.pick(ATOMS, ODD_ATOMS)
        return text + (dice.pick(REPEATS, ODD_REPEATS) if dice.chance(0.3) else "")

    return dice.several(lambda: "" if dice.chance(0.03) else dice.several(item, 3), 2, "|")


def near_a_limit(dice: Dice) -> str:
    """A pattern on either side of Go's limits on nesting and size."""
    if dice.chance(0.9):
        shapes = [
            ("(", ")", 1),
            ("(?:", ")*", 1),
            ("(a", ")", 2),
            ("(x|y.", ")", 3),
            ("(?:b+|", ")?", 2),
            ("(", "c)+", 3),
        ]
        opening, closing, height = dice.choice([*shapes, ("(?:", ")", 1), ("(?:a", ")", 1), ("", "*(?i)", 1)])
        levels = 1000 // height + dice.randint(-3, 1)
        return opening * levels + dice.choice(["a", "ab", "a.", "a|b", "ab|cd", "[a]b", "\\xff"]) + closing * levels
    # Go takes a second to compile one that is just small enough, so most of these are too large.
    unit, size = dice.choice([("a", 1), (".", 1), ("a?", 2), ("(b)", 3), ("[ab]*", 3)])
    count = 3355 // size + dice.choice([-3000 // size, 1, 1, 1, 2, 50, 500])
    return f"(?:{unit * count}){{1000}}" + dice.choice(["", "", "", "z{2}"])
