# Deploys a commit only if its proof.json shows that the approvers signed these very files.
#
# Whoever can push controls the checkout, so all trust comes from the repository's variables:
#   PROVISO_SIGNERS     the text of an allowed_signers file
#   PROVISO_PLAN        the plan's digest, as `proviso check --json` prints it
#   PROVISO_REPOSITORY  the owner/name of a copy of proviso's source
#   PROVISO_COMMIT      the commit of it to build
#
# This file is in the checkout too. Require a review of .github/, keep the deploy's secrets in the
# environment, and let only the protected branch use that environment.
name: deploy

on:
  push:
    branches: [main]

permissions:
  contents: read

concurrency: deploy

jobs:
  proof:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.PROVISO_REPOSITORY || 'unset/unset' }}
          ref: ${{ vars.PROVISO_COMMIT }}
          path: checker
          persist-credentials: false

      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Install the checker
        working-directory: checker
        run: npm ci && npm install --global "$(npm pack --silent)"

      # Nothing from this checkout runs in this job.
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.sha }}
          path: project
          persist-credentials: false

      - name: Check the proof
        env:
          SIGNERS: ${{ vars.PROVISO_SIGNERS }}
          PLAN: ${{ vars.PROVISO_PLAN }}
        run: |
          printf '%s\n' "$SIGNERS" > "$RUNNER_TEMP/signers"
          proviso check-proof project/proof.json -C project \
            --signers "$RUNNER_TEMP/signers" --plan "$PLAN" --operation deploy

  deploy:
    needs: proof
    runs-on: ubuntu-latest
    environment: production
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.sha }}
          persist-credentials: false

      # The gate must bind this script, and all that it runs or ships.
      - run: ./deploy.sh
