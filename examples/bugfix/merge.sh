#!/bin/sh
# Commits proviso's copy of the approved src/ and test/ on top of main, whatever else the working tree,
# the index or this branch holds by now.
set -eu

GIT_DIR=$(git rev-parse --absolute-git-dir)
export GIT_DIR
base=$(git rev-parse main)

if ! git merge-base --is-ancestor "$base" HEAD; then
  echo "main has moved on, so the tests were about other code. Merge it into this branch, then resume." >&2
  exit 1
fi

tree=$(
  export GIT_INDEX_FILE="$GIT_DIR/approved-index"
  trap 'rm -f "$GIT_INDEX_FILE"' EXIT
  git read-tree "$base"
  git -C "$PROVISO_APPROVED_DIR" --work-tree=. add --all src test
  git write-tree
)
commit=$(git commit-tree "$tree" -p "$base" -m "Fix the median of a list of even length")

git update-ref refs/heads/main "$commit" "$base"
git symbolic-ref HEAD refs/heads/main
git reset --quiet
echo "Merged $(git rev-parse --short main) into main."
