#!/bin/sh
# Commits proviso's copy of the approved src/ and test/, whatever the working tree holds by now,
# and moves main to that commit. If main has moved on, the tests were about other code: it fails.
set -eu

if ! git merge-base --is-ancestor main HEAD; then
  echo "main has moved on. Merge it into this branch, then resume." >&2
  exit 1
fi

git --git-dir="$(git rev-parse --absolute-git-dir)" -C "$PROVISO_APPROVED_DIR" -c core.fileMode=false \
  --work-tree=. add --all src test
git commit --quiet --message "Fix the median of a list of even length"
git fetch --quiet . HEAD:main
echo "Merged $(git rev-parse --short main) into main."
