name: proviso
description: Check a pull request's proof, or run its checks, under the policy of its base branch

inputs:
  mode:
    description: proof, or checks
    default: proof
  operation:
    description: The operation that the proof must be of
    default: push
  directory:
    description: The folder that holds proviso.yaml
    default: .
  command:
    description: The path of an installed proviso. By default it is built from this action's own commit.
    default: ""

runs:
  using: composite
  steps:
    - name: Build proviso
      if: inputs.command == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        npm ci --no-audit --no-fund
        chmod +x dist/cli.cjs

    - name: Judge the pull request
      shell: bash
      working-directory: ${{ inputs.directory }}
      # Values reach the script as variables, so that a branch's name is never read as shell.
      env:
        PROVISO_CI_COMMAND: ${{ inputs.command }}
        PROVISO_CI_MODE: ${{ inputs.mode }}
        PROVISO_CI_OPERATION: ${{ inputs.operation }}
        BASE_BRANCH: ${{ github.event.pull_request.base.ref }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
        HEAD_URL: ${{ github.event.pull_request.head.repo.clone_url }}
      run: |
        fail() { echo "::error::$1"; exit 2; }
        proviso=${PROVISO_CI_COMMAND:-$GITHUB_ACTION_PATH/../../dist/cli.cjs}
        [ -n "$BASE_BRANCH" ] || fail "This action runs on pull_request and pull_request_target events only."

        case "$PROVISO_CI_MODE $GITHUB_EVENT_NAME" in
          "proof "*) what=(--rev "$HEAD_COMMIT" --operation "$PROVISO_CI_OPERATION") ;;
          "checks pull_request") what=(--checks) ;;
          "checks "*) fail "The checks run the pull request's code, so use them on pull_request only." ;;
          *) fail "mode must be proof or checks." ;;
        esac

        # The whole history tells who wrote the commits.
        deepen=()
        [ "$(git rev-parse --is-shallow-repository)" = false ] || deepen=(--unshallow)
        git fetch --quiet --no-tags "${deepen[@]}" origin "+refs/heads/$BASE_BRANCH:refs/proviso/base"

        if [ "$PROVISO_CI_MODE" = proof ]; then
          git fetch --quiet --no-tags origin "$HEAD_COMMIT"
          proofs=refs/proviso/proofs/$(git rev-parse "$HEAD_COMMIT^{tree}")
          # A fork keeps its own proofs.
          git fetch --quiet --no-tags -- "${HEAD_URL:-origin}" "+$proofs/*:$proofs/*"
        fi

        "$proviso" ci --base refs/proviso/base "${what[@]}" --github --summary "$GITHUB_STEP_SUMMARY"
