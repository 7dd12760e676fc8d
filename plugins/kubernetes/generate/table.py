#!/usr/bin/env python3
"""Writes src/builtin/table.rs from the Go modules of one Kubernetes release. Needs `go`.

The OpenAPI document gives the fields and their types, discovery gives the resource names, and the Go
types say which empty values survive re-serialisation.
"""

import json
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

RELEASE = "34.3"
TABLE = Path(__file__).resolve().parents[1] / "src/builtin/table.rs"
GO_PACKAGES = {
    "io.k8s.api.": "k8s.io/api",
    "io.k8s.apimachinery.": "k8s.io/apimachinery",
    "io.k8s.apiextensions-apiserver.": "k8s.io/apiextensions-apiserver",
    "io.k8s.kube-aggregator.": "k8s.io/kube-aggregator",
}
# Types that decode themselves.
SPECIAL = {
    "Quantity": "Quantity",
    "IntOrString": "IntOrString",
    "Time": "Time",
    "MicroTime": "MicroTime",
    "RawExtension": "Any",
    "FieldsV1": "Any",
    "JSON": "Any",
    "JSONSchemaPropsOrBool": "SchemaOrBool",
    "JSONSchemaPropsOrArray": "SchemaOrList",
    "JSONSchemaPropsOrStringArray": "Any",
}
SCALARS = {"int32": "Int32", "int64": "Int64", "byte": "Bytes", "string": "Text", "boolean": "Bool", "number": "Float"}
GO_FIELD = re.compile(r'^\t(\w+\s+)?(\S+)\s+`.*?json:"([^",]*)([^"]*)"', re.MULTILINE)

Json = dict[str, Any]


@cache
def module(name: str) -> Path:
    version = f"v{1 if name == 'k8s.io/kubernetes' else 0}.{RELEASE}"
    command = ["go", "mod", "download", "-json", f"{name}@{version}"]
    return Path(json.loads(subprocess.check_output(command, cwd=tempfile.gettempdir()))["Dir"])


@cache
def go_structs(package: str) -> dict[str, str]:
    prefix = next(prefix for prefix in GO_PACKAGES if package.startswith(prefix))
    folder = module(GO_PACKAGES[prefix]) / package.removeprefix(prefix).replace(".", "/")
    source = "".join(path.read_text() for path in sorted(folder.glob("*types*.go")))
    return dict(re.findall(r"^type (\w+) struct \{\n(.*?)^\}", source, re.MULTILINE | re.DOTALL))


def emptiness(package: str, name: str) -> dict[str, str]:
    """What re-serialisation does with each field of a Go struct when it is empty."""
    found = {"apiVersion": "Omit", "kind": "Omit"}
    for _, go_type, key, options in GO_FIELD.findall(go_structs(package).get(name, "")):
        pointer, omitted = go_type.startswith("*"), "omitempty" in options
        if key:
            found[key] = [["Zero", "Omit"], ["Null", "Keep"]][pointer][omitted]
        elif "TypeMeta" not in go_type:
            found |= emptiness(package, go_type.lstrip("*"))
    return found


def constant(definition: str) -> str:
    *_, group, version, name = definition.split(".")
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    return f"{group}_{version}_{words}".upper()


def rust_type(schema: Json, pending: list[str]) -> str:
    if "$ref" in schema:
        definition = schema["$ref"].split("/")[-1]
        if special := SPECIAL.get(definition.split(".")[-1]):
            return special
        pending.append(definition)
        return f"Struct(&{constant(definition)})"
    if schema["type"] == "array":
        return f"List(&{rust_type(schema['items'], pending)})"
    if schema["type"] == "object":
        return f"Map(&{rust_type(schema['additionalProperties'], pending)})"
    return SCALARS.get(schema.get("format", "")) or SCALARS[schema["type"]]


def rust_shape(definition: str, schema: Json, pending: list[str]) -> str:
    package, name = definition.rsplit(".", 1)
    empty = emptiness(package, name)
    members = [
        f'{"required" if key in schema.get("required", []) else "optional"}("{key}", {rust_type(value, pending)}, {empty[key]})'
        for key, value in schema.get("properties", {}).items()
    ]
    return f'pub static {constant(definition)}: Shape = Shape {{ name: "{name}", members: &[{", ".join(members)}] }};'


def main() -> None:
    api = module("k8s.io/kubernetes") / "api"
    definitions = json.loads((api / "openapi-spec/swagger.json").read_text())["definitions"]
    by_kind = {
        (f"{gvk['group']}/{gvk['version']}".lstrip("/"), gvk["kind"]): definition
        for definition, schema in definitions.items()
        for gvk in schema.get("x-kubernetes-group-version-kind", [])
    }
    kinds, disabled, pending = [], [], []
    for path in sorted((api / "discovery").glob("api*__v*.json")):
        listing = json.loads(path.read_text())
        version = listing["groupVersion"]
        for resource in listing["resources"]:
            kind, name = resource["kind"], resource["name"]
            if "/" in name or "create" not in resource["verbs"]:
                continue
            if re.search("alpha|beta", version):
                disabled.append(f'    ("{version}", "{kind}"),')
                continue
            pending.append(by_kind[version, kind])
            scope = str(resource["namespaced"]).lower()
            kinds.append(f'    kind("{version}", "{kind}", "{name}", {scope}, &{constant(pending[-1])}),')
    shapes: dict[str, str] = {}
    while pending:
        if (definition := pending.pop()) not in shapes:
            shapes[definition] = rust_shape(definition, definitions[definition], pending)
    lines = [
        f"//! The built-in kinds of Kubernetes 1.{RELEASE}. Generated by `generate/table.py`; do not edit.",
        "//!",
        "//! The facts come from the API definitions of the Kubernetes Authors (Apache-2.0).",
        "",
        "use super::schema::{Empty::*, Kind, Shape, Type::*, kind, optional, required};",
        "",
        "/// The kinds that a server with default flags lets you create.",
        *["pub static KINDS: &[Kind] = &[", *kinds, "];", ""],
        "/// The alpha and beta kinds that a server has only when its `--runtime-config` says so.",
        *["pub static DISABLED: &[(&str, &str)] = &[", *disabled, "];", ""],
        *sorted(shapes.values()),
    ]
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
