#!/bin/sh
# Publishes to a local folder, from proviso's copy of exactly the files that were approved.
set -eu

mkdir -p published
cat "$PROVISO_APPROVED_DIR/src/price.js" > published/price.js
cat "$PROVISO_APPROVED_DIR/notes.md" > published/notes.md
echo "$PROVISO_EFFECT_ID" >> published/releases.log
echo "Published price.js and notes.md."
