"""Generates blocks of directives, with the files that they name."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import patterns
from dice import Dice
from rule_parts import NUMBERS, ODD_NUMBERS, RuleParts
from vocabulary import Vocabulary

SIZES = ["1", "131072", "131071", "13107200", "134217728", "134217729", "1073741824", "1073741825", "0", "-1"]
TAGS = ["red", "blue", "a b"]
URLS = ["/var/log/a", "https://h:8/a?%zz", "h:x", "http://[::1]/", "http://u:p@é/%41", "//h", "mailto:%"]
ODD_URLS = [
    ":a",
    "http://h:x/",
    "http://a b/",
    "/%zz",
    "1:2",
    "http://[h]/",
    "http://%41/",
    "http://a^@h",
    "/a#%",
    "http://[::1",
]
SETTINGS = {
    "access$|prefilter|errors$": ["On", "Off"],
    "ruleengine": ["On", "Off", "DetectionOnly"],
    "auditengine|keepfiles": ["On", "Off", "RelevantOnly"],
    "limitaction": ["Reject", "ProcessPartial"],
    "failaction": ["Abort", "Warn"],
    "logtype": ["Serial", "Concurrent", "HTTPS", "https", "Syslog"],
    "logformat": ["Native", "JSON", "JsonLegacy", "OCSF"],
    "parts": ["ABCFHZ", "AZ", "ABDEGIJKZ", "AŁZ", "ALZ", "BZ"],
    "mode$": ["0600", "755", "-1", "+7", "17777777777", "20000000000", "8"],
    "bodylimit$|memorylimit": SIZES,
    "limit$|level$": NUMBERS,
    "auditlog$": URLS + ODD_URLS,
    "clear$": [""],
}


class Generator(RuleParts):
    """Makes one input. Ids, tags and names come from small pools, so that directives meet."""

    def __init__(self, words: Vocabulary, seed: str) -> None:
        super().__init__(words, Dice(seed))
        self.dice.oddness = self.dice.choice([0, 0.01, 0.03, 0.08, 0.2])
        self.ids: list[str] = []
        self.has_crs = False

    def block(self) -> dict[str, Any]:
        dice = self.dice
        makers = [self.rule, self.crs_rule, self.setting, self.pattern_rule, self.story, self.story_with_crs]
        text = dice.choices(makers, [26, 16, 8, 18, 30, 2])[0]()
        # Coraza's prefilter does not finish on some patterns that nest hundreds of groups.
        if dice.chance(0.2) and not re.search(r"(\([^()]*){20}", text):
            text = f"SecRxPreFilter On\n{text}"
        if dice.chance(0.002):
            text = "#" * dice.randint(65534, 65536) + f"\n{text}"
        if dice.chance(0.05):
            text = text.replace("\n", "\r\n")
        return {"directives": text + dice.choice(["\n", ""]), "files": self.files}

    def story(self, depth: int = 2) -> str:
        makers: list[Callable[[], str]] = [
            self.simple_rule,
            self.rule,
            self.edit,
            self.setting,
            self.defaults,
            self.marker,
            self.dataset,
            self.rule_group,
            partial(self.include, depth - 1),
        ]
        weights = [30, 8, 22, 5, 6, 4, 3, 6, 8 * bool(depth)]
        lines = [self.dice.choices(makers, weights)[0]() for _ in range(self.dice.randint(1, 6))]
        if self.dice.chance(0.12):
            lines.insert(0, "SecIgnoreRuleCompilationErrors On")
            lines.append(f"SecIgnoreRuleCompilationErrors Off\n{self.edit()}\n{self.simple_rule()}")
        return self.dice.choice(["\n", "\n\n", "\n# note \\\n", "\n  "]).join(lines)

    def story_with_crs(self) -> str:
        dice = self.dice
        before = self.story(0) if dice.chance(0.3) else ""
        self.has_crs = True
        one = f"@owasp_crs/{dice.choice(self.words.crs_files)}"
        rules = dice.pick(
            ["@owasp_crs/*.conf", one, one, "@owasp_crs/RES*-95[0-4]-?*.conf"],
            ["@*", "@owasp_crs/*", "LICENSE", f"/a/{one}"],
        )
        names = [name for name in ["@coraza.conf-recommended", "@crs-setup.conf.example"] if dice.chance(0.6)]
        includes = [f"Include {dice.spoil(name)}" for name in [*names, rules]]
        return "\n".join([before, *includes, dice.several(self.edit, 2, "\n"), self.story(0)])

    def include(self, depth: int) -> str:
        dice = self.dice
        name = f"/w/{dice.choice(['', 'sub/'])}{len(self.files)}.conf"
        self.files[name] = ""
        self.files[name] = self.story(depth)
        sound = [name, name, f'"{name}"', name.replace(".conf", ".*"), name.replace("/w/", "/w/x/..//"), f" {name}"]
        return "Include " + dice.pick(
            sound, ["/w/*.conf", "/w/*/*", name[3:], "*.conf", "/w/[0-9*", "/w/[^1]*", "/w", "", dice.mutate(name)]
        )

    def new_id(self) -> str:
        if self.dice.chance(0.06):
            return self.old_id()
        self.ids.append(str(self.dice.randint(1, 60)))
        return self.ids[-1]

    def old_id(self) -> str:
        if self.has_crs and self.dice.chance(0.8):
            return self.dice.choice(self.words.crs_ids)
        return (
            self.dice.choice(self.ids) if self.ids and self.dice.chance(0.9) else self.dice.choice(["0", "7", "200000"])
        )

    def simple_rule(self) -> str:
        dice = self.dice
        extras = [
            f"tag:'{dice.choice(TAGS)}'",
            f"msg:'{dice.choice(TAGS)}'",
            f"phase:{dice.randint(1, 5)}",
            "skipAfter:END",
        ]
        actions = [
            f"id:{self.new_id()}",
            *dice.sample(extras, dice.randint(0, 4)),
            dice.pick(["deny", "block", "log"], ["block:1", "nope"]),
        ]
        test = dice.pick(
            ['ARGS "@rx a"', 'ARGS "@pm admin"'], ['ARGS:/admin/ "a"', 'ARGS "@pm \\xff"', 'ARGS "\\xff"', 'NOPE "a"']
        )
        if dice.chance(0.2):
            link = dice.pick(
                ['ARGS "b"', 'TX "b" "t:none"'], ['TX "b" "chain"', 'TX "b" "pass"', 'TX "b" "id:7"', 'TX "("']
            )
            return f'SecRule {test} "{",".join(actions)},chain"' + (f"\nSecRule {link}" if dice.chance(0.8) else "")
        return dice.choice([f"SecRule {test}", "SecAction"]) + f' "{",".join(actions)}"'

    def rule_group(self) -> str:
        return "\n".join(self.simple_rule() for _ in range(self.dice.randint(4, 6)))

    def marker(self) -> str:
        return "SecMarker " + self.dice.pick(["END", '"END"', "a b"], ["", '""', '"""'])

    def dataset(self) -> str:
        body = self.dice.pick(
            ["`\n10.0.0.1\nb\n`", "`\n# none\n`", "word"], ["`\na", "", "`a`", "`\na\n` x", "`\na \\\n`\\\nb"]
        )
        return f"SecDataset {self.dice.choice(['set', 'admin'])} {body}"

    def defaults(self) -> str:
        dice = self.dice
        extras = [
            "log",
            "status:403",
            "status:x",
            "chain",
            "ctl:ruleEngine=On",
            "setvar:ip.a=1",
            "block:1",
            "redirect",
            self.action(),
        ]
        actions = [
            dice.pick([f"phase:{dice.randint(1, 5)}"], ["log", "phase:0"]),
            dice.pick(["pass", "deny", "block"], ["log"]),
        ]
        return f'SecDefaultAction "{",".join(actions + dice.sample(extras, dice.choice([0, 0, 1, 2])))}"'

    def edit(self) -> str:
        dice = self.dice

        def ids() -> str:
            low = self.old_id()
            sound = [low, low, f"{low}-{int(low) + dice.choice([0, 9, 999])}"]
            return dice.pick(
                sound, [f"-{low}", f"{low}-", f"{low}-1", f"+{low}", f'"{low}"', f"{low},1", "0--0", "0-999999", "x"]
            )

        tag = dice.choice(self.words.crs_tags if self.has_crs else TAGS)
        message = dice.choice(self.words.crs_messages if self.has_crs else TAGS)
        change = dice.choice(
            [self.action(), "chain", f"id:{self.new_id()}", "tag:red", "msg:red", "deny,status:403", "block:1"]
        )
        quote = dice.pick(['"', ""], ["'", '""'])
        edits = [
            f"SecRuleRemoveById {dice.several(ids, 3, ' ')}",
            f"SecRuleRemoveByTag {quote}{tag}{quote}",
            f"SecRuleRemoveByMsg {quote}{message}{quote}",
            f"SecRuleUpdateTargetById {dice.several(ids, 2, ' ')} {quote}{self.variables()}{quote}",
            f"SecRuleUpdateTargetByTag {quote}{tag}{quote} {quote}{self.variables()}{quote}",
            f"SecRuleUpdateActionById {dice.several(ids, 2, ' ')} {quote}{change}{quote}",
        ]
        return dice.spoil(dice.choices(edits, [4, 3, 1, 3, 2, 4])[0])

    def setting(self) -> str:
        dice = self.dice
        name = dice.choice(self.words.directives)
        values = next(
            (values for key, values in SETTINGS.items() if re.search(key, name)), ["word", "/a b", "^5", "admin", "1"]
        )
        value = dice.pick([dice.name(values)], [*ODD_NUMBERS, "On", patterns.pattern(dice)])
        layout = dice.pick(
            ["{} {}", '{} "{}"', " {} {} ", "{} \\\n {}"],
            ["{}  {}", "{}\t{}", "{} '{}'", "{} {} # a", '{} ""{}"', "{}\\\n {}", "{} {}\\"],
        )
        follower = {"secauditlog": "SecAuditLogType https", "secuploadkeepfiles": "SecUploadDir /a"}.get(name, "")
        return layout.format(dice.name([name]), value) + (f"\n{follower}" if dice.chance(0.6) else "")

    def crs_rule(self) -> str:
        rule = self.dice.choice(self.words.crs_rules).replace("FromFile ", "FromFile @owasp_crs/")
        for _ in range(self.dice.randint(1, 3)):
            rule = self.dice.mutate(rule)
        return rule

    def pattern_rule(self) -> str:
        dice = self.dice
        pattern = patterns.near_a_limit(dice) if dice.chance(0.01) else dice.spoil(patterns.pattern(dice))
        return f'SecRule ARGS "{dice.choice(["@rx ", "@rx ", "!@rx ", "", "!"])}{pattern}" "id:1"'

    def rule(self) -> str:
        dice = self.dice
        separator = dice.pick([",", ", ", ",\\\n    "], [",,", " ", ";", ",\n", "\\,", ",\\\n# note\n"])
        actions = f"id:{self.new_id()}{separator}{dice.several(self.action, 4, separator)}"
        if dice.chance(0.2):
            return dice.spoil(
                dice.pick(
                    ['SecAction "{}"', "SecAction {}", "secaction '{}'"],
                    ['SecAction  "{}"', 'SecAction "{}', 'SecAction "{}" ""'],
                ).format(actions)
            )
        sound = [
            'SecRule {} "{}" "{}"',
            'SecRule  {}  "{}"  "{}"',
            'SecRule {} \\\n "{}" \\\n "{}"',
            'SECRULE {} "{}""{}"',
            'SecRule {} "{}"',
        ]
        odd = [
            'SecRule "{}" "{}" "{}"',
            'SecRule {} {} "{}"',
            'SecRule {} "{}" {}',
            "SecRule {} '{}' '{}'",
            'SecRule {}\t"{}" "{}"',
            'SecRule {} "{}" ""',
        ]
        prelude = self.dataset() + "\n" if dice.chance(0.1) else ""
        return prelude + dice.spoil(dice.pick(sound, odd).format(self.variables(), self.operator(), actions))
