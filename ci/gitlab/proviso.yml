# Checks a merge request's proof, or runs its checks, under the policy of its target branch.
# Include this file, and extend .proviso in a job of your own. docs/guides/review-pull-requests.md shows how.
.proviso:
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # proof, or checks
    PROVISO_CI_MODE: proof
    PROVISO_CI_OPERATION: push
    PROVISO_CI_DIRECTORY: .
    # The path of an installed proviso. Without it, PROVISO_CI_SOURCE (a git URL) is built at PROVISO_CI_COMMIT.
    PROVISO_CI_COMMAND: ""
  script:
    - |
      set -eu
      proviso=$PROVISO_CI_COMMAND

      if [ -z "$proviso" ]; then
        built=$(mktemp -d)
        git clone --quiet -- "${PROVISO_CI_SOURCE:?}" "$built"
        git -C "$built" checkout --quiet "${PROVISO_CI_COMMIT:?}"
        (cd "$built" && npm ci --no-audit --no-fund && chmod +x dist/cli.cjs)
        proviso=$built/dist/cli.cjs
      fi

      # A fork's pipeline may run in the fork or in the parent. The policy is the parent's, and the proofs the fork's.
      target=origin
      source=origin
      [ "$CI_MERGE_REQUEST_PROJECT_ID" = "$CI_PROJECT_ID" ] || target=$CI_MERGE_REQUEST_PROJECT_URL.git
      [ "$CI_MERGE_REQUEST_SOURCE_PROJECT_ID" = "$CI_PROJECT_ID" ] || source=$CI_MERGE_REQUEST_SOURCE_PROJECT_URL.git

      # In a merged results pipeline, CI_COMMIT_SHA is the merge.
      commit=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}

      # The whole history tells who wrote the commits.
      [ "$(git rev-parse --is-shallow-repository)" = false ] || git fetch --quiet --no-tags --unshallow origin "$commit"
      git fetch --quiet --no-tags -- "$target" "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/proviso/base"

      case $PROVISO_CI_MODE in
        proof)
          proofs=refs/proviso/proofs/$(git rev-parse "$commit^{tree}")
          git fetch --quiet --no-tags -- "$source" "+$proofs/*:$proofs/*"
          set -- --rev "$commit" --operation "$PROVISO_CI_OPERATION"
          ;;
        checks) set -- --checks ;;
        *) echo "PROVISO_CI_MODE must be proof or checks."; exit 2 ;;
      esac

      # The merge request may hold files or links of these names.
      rm -rf "$CI_PROJECT_DIR/proviso-summary.md" "$CI_PROJECT_DIR/proviso-code-quality.json"
      "$proviso" -C "$PROVISO_CI_DIRECTORY" ci --base refs/proviso/base "$@" \
        --summary "$CI_PROJECT_DIR/proviso-summary.md" --code-quality "$CI_PROJECT_DIR/proviso-code-quality.json"
  artifacts:
    when: always
    expose_as: proviso summary
    paths: [proviso-summary.md]
    reports:
      codequality: proviso-code-quality.json
