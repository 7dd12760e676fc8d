"""Seeded changes to valid manifests: to their values, to their structure and to their text."""

import copy
import json
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import yaml

Json = dict[str, Any]
# A container, a key or index in it, and the OpenAPI schema of the value there.
Slot = tuple[Any, Any, Json]

NUMBERS = [0, 0, 1, 1, -1, 2, 3, 7, 10, 80, 100, 101, 511, 512, 601, 3601, 65535, 65536, 2**31 - 1, 2**31, 2**40]
STRINGS = [
    *["", "", "a", "web", "data", "Web", "a_b", "a.b", "a-", "-a", "1a", "a b", " a", "a/b", "a:b", "é", "*", "None"],
    *["example.com/a", "*.example.com", "a" * 16, "a" * 53, "a" * 64, "a" * 254, "/", "/a", "../a", "..a", "/a//b"],
    *["0", "1", "80", "50%", "150%", "0%", "500m", "2Gi", "1GB", "1e3", "-1", "1.5", "1h", "@daily", "* * * * 7"],
    *["10.0.0.1", "127.0.0.1", "10.0.0.0/8", "10.0.0.0/33", "fd00::1", "2030-01-02T03:04:05Z", "aGk=", "true"],
]
OTHERS: list[Any] = [None, None, True, False, 1, 1.5, "text", [], {}, ["a"], {"a": "b"}, [None], [{}]]
BARE_SCALARS = ["yes", "off", "~", "010", "08", "0x10", "1e2", "3.0", "1_0", "1:30", "*a", "&a b", "!!str 1", "@a", "|"]
FRAGMENTS = [" ", "  ", "\t", ":", ": ", "- ", "#", " #", '"', "'", "[", "]", "{", "}", ",", "\n", "\n---\n", "? "]


def to_yaml(value: Any, flow: bool | None = False) -> str:
    return yaml.dump(value, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=flow)


class Mutator:
    """`definitions` are the server's OpenAPI schemas, from which it learns the fields to add."""

    def __init__(self, rng: Random, definitions: Json) -> None:
        self.rng, self.definitions = rng, definitions
        self.kinds = {
            (f"{gvk['group']}/{gvk['version']}".lstrip("/"), gvk["kind"]): schema
            for schema in definitions.values()
            for gvk in schema.get("x-kubernetes-group-version-kind", [])
        }

    def mutant(self, seed: Json, keep_identity: bool) -> str:
        """The text of a changed copy. With `keep_identity` it still names the same object."""
        root = copy.deepcopy(seed)
        if not keep_identity and self.rng.random() < 0.12:
            return self.change_text(to_yaml(root, self.rng.choice([False, False, None])))
        changes: list[Callable[[Slot], None]] = [
            self.replace,
            self.add,
            self.remove,
            self.repeat,
            self.retype,
            self.misspell,
        ]
        for change in self.rng.choices(changes, [10, 7, 4, 1, 2, 1], k=self.rng.choice([1, 1, 1, 2])):
            slots = list(self.slots(root, self.kinds[seed["apiVersion"], seed["kind"]]))
            slots = [slot for slot in slots if slot[1] not in ("apiVersion", "kind") or slot[0] is not root]
            if change == self.add:
                slots = [([root], 0, self.kinds[seed["apiVersion"], seed["kind"]]), *slots]
                slots = [slot for slot in slots if isinstance(slot[0][slot[1]], dict)]
            if slots:
                change(self.rng.choice(slots))
        root |= {"apiVersion": seed["apiVersion"], "kind": seed["kind"]}
        if keep_identity:
            root["metadata"] = seed["metadata"]
        elif self.rng.random() < 0.06:
            outer = self.rng.choice([("v1", "List"), (seed["apiVersion"], seed["kind"] + "List")])
            root = {"apiVersion": outer[0], "kind": outer[1], "items": [root]}
        return json.dumps(root, indent=1) if self.rng.random() < 0.1 else to_yaml(root)

    def resolve(self, schema: Json) -> Json:
        if "$ref" not in schema:
            return schema
        name = schema["$ref"].split("/")[-1]
        return {**self.definitions[name], "title": name}

    def slots(self, value: Any, schema: Json) -> Iterator[Slot]:
        keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
        for key in keys:
            inner = schema.get("properties", {}).get(key) or schema.get("items") or schema.get("additionalProperties")
            inner = self.resolve(inner if isinstance(inner, dict) else {})
            yield value, key, inner
            yield from self.slots(value[key], inner)

    def value(self, schema: Json, depth: int = 0) -> Any:
        """A random value that mostly has the schema's type."""
        rng, schema = self.rng, self.resolve(schema)
        if "enum" in schema and rng.random() < 0.75:
            return rng.choice(schema["enum"])
        match schema.get("type"):
            case "boolean":
                return rng.random() < 0.5
            case "integer" | "number":
                return rng.choice(NUMBERS)
            case "array":
                return [self.value(schema.get("items", {}), depth + 1) for _ in range(rng.choice([0, 1, 1, 2]))]
            case "object" if isinstance(schema.get("additionalProperties"), dict):
                return {rng.choice(["a", "cpu", *STRINGS[:12]]): self.value(schema["additionalProperties"])}
            case "object":
                properties = schema.get("properties", {}) if depth < 4 else {}
                chance = 1.5 / (len(properties) + 1)
                chosen = [key for key in properties if key in schema.get("required", []) or rng.random() < chance]
                return {key: self.value(properties[key], depth + 1) for key in chosen}
            case _ if schema.get("format") == "int-or-string" and rng.random() < 0.5:
                return rng.choice(NUMBERS)
        return "a" if depth and rng.random() < 0.6 else rng.choice(STRINGS)

    def replace(self, slot: Slot) -> None:
        parent, key, schema = slot
        old = parent[key]
        if isinstance(old, str) and old and self.rng.random() < 0.3:
            at = self.rng.randrange(len(old))
            edits = [
                old.upper(),
                old.lower(),
                old[:at] + old[at + 1 :],
                old[:at] + self.rng.choice("x7-_./") + old[at:],
            ]
            parent[key] = self.rng.choice(edits)
        else:
            parent[key] = self.value(schema)

    def add(self, slot: Slot) -> None:
        parent, key, schema = slot
        if absent := [name for name in schema.get("properties", {}) if name not in parent[key]]:
            name = self.rng.choice(absent)
            parent[key][name] = self.value(schema["properties"][name])
        else:
            parent[key][self.rng.choice(STRINGS)] = copy.deepcopy(next(iter(parent[key].values()), "a"))

    def remove(self, slot: Slot) -> None:
        del slot[0][slot[1]]

    def repeat(self, slot: Slot) -> None:
        parent, key, _ = slot
        items = parent if isinstance(parent, list) else parent[key]
        if isinstance(items, list) and items:
            items.append(copy.deepcopy(self.rng.choice(items)))
        else:
            self.replace(slot)

    def retype(self, slot: Slot) -> None:
        slot[0][slot[1]] = copy.deepcopy(self.rng.choice(OTHERS))

    def misspell(self, slot: Slot) -> None:
        parent, key, _ = slot
        if isinstance(key, str):
            parent[self.rng.choice([key + "s", key.capitalize(), key[:-1]])] = parent.pop(key)
        else:
            self.retype(slot)

    def change_text(self, text: str) -> str:
        rng, lines = self.rng, text.splitlines(keepends=True)
        index = rng.randrange(len(lines))
        line, at = lines[index], rng.randrange(len(lines[index]))
        edits = [
            line[:at] + rng.choice(FRAGMENTS) + line[at:],
            line[:at] + line[at + 1 :],
            rng.choice([" ", "  "]) + line,
            line.removeprefix(rng.choice([" ", "  "])),
            line + line,
            f"{line.split(': ')[0].rstrip()}: {rng.choice(BARE_SCALARS)}\n",
        ]
        lines[index] = rng.choice(edits)
        return rng.choice(["", "", "\ufeff"]) + "".join(lines).replace("\n", rng.choice(["\n", "\n", "\r\n"]))
