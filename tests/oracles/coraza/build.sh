#!/bin/sh
# Builds the oracle with the hub's build tags, and prints the binary's path.
set -eu
cd "$(dirname "$0")"
binary="$(cd ../../.. && pwd)/target/oracles/coraza"
go build -buildvcs=false -tags coraza.rule.multiphase_evaluation,coraza.rule.no_regex_multiline -o "$binary" .
echo "$binary"
