#!/bin/sh
# Makes a small git repository with the bug in it, in a new folder, on a branch for the fix.
set -eu

example=$(cd "$(dirname "$0")" && pwd)
mkdir "${1:?Name a new folder: sh setup.sh FOLDER}"
cd "$1"

for name in proviso.yaml agent.mjs merge.sh src test; do cp -R "$example/$name" .; done

git init --quiet --initial-branch main
git config user.name >/dev/null || git config user.name "proviso example"
git config user.email >/dev/null || git config user.email "example@example.invalid"
git add .
git commit --quiet --message "Add median, and a test that shows its bug"
git switch --quiet --create fix

echo "Ready. Next: cd $1 && proviso run"
