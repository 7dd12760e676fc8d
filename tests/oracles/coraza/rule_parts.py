"""Generates the variables, operators and actions of rules."""

import json
from typing import Any

import patterns
from dice import Dice, spaced
from vocabulary import Vocabulary

NUMBERS = ["1", "5", "9", "+7", "07", "403"]
ODD_NUMBERS = [
    "",
    "0",
    "-1",
    "-0",
    "10",
    "1.5",
    "1k",
    "0x1",
    "1_0",
    " 1",
    "٣",
    "9223372036854775807",
    "9223372036854775808",
]
TEXTS = ["a", "admin", "a b", "%{tx.a}", "x%{MATCHED_VAR}y", "100%", "%{rule.msg}", "%{TX.a-b[0]}", "é", "a\\'b", "%{"]
ODD_TEXTS = [
    "",
    "%{}",
    "%{tx.}",
    "%{tx",
    "%{nope}",
    "%{tx:a}",
    "%{a%{tx.a}",
    "%{tx.%{tx.a}}",
    "%{.a}",
    "''",
    "it's",
    "%{tx.é}",
]
COLLECTIONS = ["ARGS", "ARGS_NAMES", "ARGS_GET", "TX", "REQUEST_HEADERS", "REQUEST_COOKIES", "XML", "JSON", "FILES"]
KEYWORDS = spaced("""
    $id $schema $anchor $defs format allOf anyOf oneOf not if then else dependentSchemas prefixItems items
    contains properties patternProperties additionalProperties propertyNames type enum const multipleOf maximum
    exclusiveMinimum maxLength pattern minItems uniqueItems unevaluatedItems required dependentRequired
    contentSchema title default readOnly examples definitions Type minlength
""")


class RuleParts:
    def __init__(self, words: Vocabulary, dice: Dice) -> None:
        self.words, self.dice = words, dice
        self.files: dict[str, str] = {}
        """The files that the generated text names."""

    def variables(self) -> str:
        dice = self.dice

        def target() -> str:
            mark = dice.pick(["", "", "!", "&"], ["!&", "!!", "|"])
            if dice.chance(0.5):
                return mark + dice.name(self.words.variables) + (":a" if dice.chance(0.1) else "")
            regex = patterns.pattern(dice, 0)
            odd = [
                "",
                "'a'",
                f"'/{regex}/'",
                "'a",
                f"/{regex}",
                f"a/{regex}/",
                f"/{regex}/i",
                "//",
                "/",
                "/é",
                "/a\\/",
                "/*//",
                "/a/é",
                "a'/(/",
            ]
            return f"{mark}{dice.name(COLLECTIONS)}:{dice.pick(['a', 'User-Agent', '/^a|b/', '/admin/', f'/{regex}/'], odd)}"

        return dice.spoil(dice.several(target, 3, "|"))

    def operator(self) -> str:
        dice = self.dice
        name = dice.choice([*self.words.operators, "validateSchema", "restpath"])
        return (
            dice.pick(["@", "!@"], ["", "!", "! @", " @", "@@"])
            + dice.name([name])
            + dice.pick([" "], ["  ", "\t", "\t ", ""])
            + self.argument(name)
        )

    def argument(self, operator: str) -> str:
        dice = self.dice
        if operator.endswith(("File", "pmf", "MatchF")):
            self.files["/w/a.data"] = dice.choice(["", "a\n", "# a\n\n10.0.0.0/8\n"])
            return dice.pick(
                ["/w/a.data", "/w//a.data", "@owasp_crs/ssrf.data", "w/a.data"],
                ["a.data", "../a.data", "/w", "", "/w/*", "/@owasp_crs//ssrf.data", "/x/@owasp_crs/ssrf.data"],
            )
        if operator == "validateSchema":
            name = f"/w/{len(self.files)}.{dice.pick(['json', 'JSON'], ['xsd'])}"
            self.files[name] = dice.spoil(json.dumps(self.schema(2)))
            return dice.pick([name], [name[1:], ""])
        sound, odd = {
            "rx": ([patterns.pattern(dice)], ["", "*"]),
            "pmFromDataset": (["set", "admin"], ["", "SET"]),
            "ipMatchFromDataset": (["set", "admin"], ["", "SET"]),
            "ipMatch": (["10.0.0.1,::1/64", "junk"], [""]),
            "validateByteRange": (
                ["1-255", "9, 10,32-126", "9-1", "+1", "0--0", ""],
                ["256", "-1", "1-", "1,,2", "1 - 2", "a", "1-2-3"],
            ),
            "validateNid": (["cl \\d+", "us admin", f"us {patterns.pattern(dice, 0)}"], ["us", "de a", "US a", ""]),
            "restpath": (
                ["/a/{id}", "/{a}/{a}", "/a{}", "admin", "/a{2}", ""],
                ["/{a-b}", "/{a", "/{{a}}", "\\/{a}", "/(", "{}{a}", "[{a}]", "\\{a}"],
            ),
        }.get(operator, (TEXTS + NUMBERS, ODD_TEXTS))
        return dice.pick(sound, odd)

    def schema(self, depth: int) -> Any:
        dice = self.dice
        if not depth or dice.chance(0.2):
            return dice.choice([True, {}, {}, None, 1, "a", "1/2", ["a"], [], [None], {"$ref": "#/$defs/a"}])
        inner = self.schema(depth - 1)
        return {dice.choice(KEYWORDS): dice.choice([inner, [inner], {"a": inner}, "a", 2])}

    def action(self) -> str:
        dice = self.dice
        name = dice.choice([*self.words.actions, "ctl", "ctl", "t", "t", "setvar"])
        text = dice.pick(TEXTS, ODD_TEXTS)
        key = dice.pick(["a", "/^a/", "/admin/", "/(\\/"], ["//", "/(/", " /(/ ", f"/{patterns.pattern(dice, 0)}/"])
        control = dice.name(self.words.ctl_options) + dice.pick(
            ["=On", "=1", "=", f"=1;ARGS:{key}"], ["", ":On", " =On"]
        )
        values = {
            "t": [dice.name(self.words.transformations)],
            "ctl": [control],
            "setvar": [
                dice.pick(
                    ["tx.a=", "TX.%{rule.id}=+", "!tx.a="], ["ip.a=", "tx.=", "tx=", "tx. =", "!!tx.a=", "tx.%{a}="]
                )
                + text,
                "!tx.a",
                "tx.a",
            ],
            "setenv": [dice.pick(["a="], ["=", ""]) + text],
            "initcol": ["ip=%{nope}", "="],
            "phase": ["1", "2", "+3", "04", "5", dice.name(["request", "response", "logging"])],
            "severity": [
                "0",
                "7",
                dice.name(["EMERGENCY", "alert", "CRITICAL", "error", "WARNING", "notice", "INFO", "debug"]),
            ],
            "allow": ["", dice.name(["phase", "request"])],
            **{name: NUMBERS[:5] for name in spaced("id skip status maturity accuracy")},
            **{name: [text] for name in spaced("msg logdata tag rev ver redirect skipAfter expirevar")},
        }.get(name, [""])
        value = dice.pick(values, ODD_NUMBERS + ["8", "x"])
        layout = dice.pick(
            ["{}:{}", "{}:'{}'", "{} : {}"] if value else ["{}", "{}", "{}:"],
            ["{}={}", "{}:'{}", "{}:''{}''", '{}:"{}"', "'{}:{}'"],
        )
        return layout.format(dice.name([name]), value)
