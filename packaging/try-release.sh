#!/bin/sh
# Installs this machine's archive from dist/release/ in a scratch home, and has it search files and run a command.
set -eu

release=$(cd "$(dirname "$0")/../dist/release" && pwd)
scratch=$(mktemp -d /var/tmp/sharpclaw-try.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/work"
cd "$scratch/work"
echo needle >haystack.txt
cat >../replies.json <<'END'
[
  { "calls": [{ "name": "Grep", "input": { "pattern": "needle" } }] },
  { "calls": [{ "name": "Bash", "input": { "command": "echo ran >proof.txt" } }] },
  { "text": "Done." }
]
END

env -i PATH="$PATH" HOME="$scratch" SHARPCLAW_RELEASE_URL="file://$release" sh "$release/install.sh" --dir ../bin
env -i PATH="$PATH" HOME="$scratch" ../bin/sharpclaw -p "Try the tools." --no-stdin --fail-on-denial \
  --model replay/../replies.json --output-format stream-json | tee ../events.ndjson
grep -q haystack.txt ../events.ndjson
grep -qx ran proof.txt
