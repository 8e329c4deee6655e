name: tfmedic
description: Checks a Terraform plan, or verifies its apply, for faults in security group rules, VPN tunnels, routes and network ACLs
inputs:
  working-directory:
    description: The initialised root module
    default: .
  plan:
    description: A saved plan or its JSON, from the repository's root. Without one, a check makes its own
  apply-log:
    description: The output of the apply, from the repository's root. With it, the step verifies that apply
  states:
    description: Other stacks' states, one on each line
  baseline:
    description: A file of known findings, from the repository's root
  fail-on:
    description: The least severity that fails the step, or never
    default: high
  comment:
    description: Whether to keep a comment on the pull request
    default: "true"
  comment-key:
    description: Tells this step's comment from others of the same job and folder, as in a matrix of workspaces
  sarif:
    description: Whether to upload the findings to code scanning
    default: "true"
  token:
    description: The token that comments
    default: ${{ github.token }}
outputs:
  status:
    description: The exit status of tfmedic
    value: ${{ steps.run.outputs.status }}
  reports:
    description: The folder that has report.md, report.sarif and report.json
    value: ${{ steps.run.outputs.reports }}
runs:
  using: composite
  steps:
    - name: Build tfmedic
      shell: bash
      run: cd "$GITHUB_ACTION_PATH/../.." && { test -f dist/action/comment.js || npm ci --no-audit --no-fund; }
    - name: Run tfmedic
      id: run
      shell: bash
      env:
        FOLDER: ${{ inputs.working-directory }}
        PLAN: ${{ inputs.plan }}
        APPLY_LOG: ${{ inputs.apply-log }}
        STATES: ${{ inputs.states }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/tfmedic.XXXXXX")
        args=(--terraform-dir "$FOLDER" --fail-on "$FAIL_ON" ${BASELINE:+--baseline "$BASELINE"})
        args+=(--output "markdown=$reports/report.md" --output "sarif=$reports/report.sarif" --output "json=$reports/report.json")
        while read -r state; do args+=(${state:+--state "$state"}); done <<<"$STATES"
        tfmedic() { node "$GITHUB_ACTION_PATH/../../dist/cli/tfmedic.js" "$@" "${args[@]}"; }
        status=0
        if [ -n "$APPLY_LOG" ]; then
          tfmedic why - ${PLAN:+--plan "$PLAN"} <"$APPLY_LOG" || status=$?
        else
          tfmedic check ${PLAN:+"$PLAN"} || status=$?
        fi
        # An earlier comment must not go on saying that all is well.
        test -f "$reports/report.md" || printf '## tfmedic\n\nIt could not run. The log of the job says why.\n' >"$reports/report.md"
        cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
        printf 'status=%s\nreports=%s\n' "$status" "$reports" >>"$GITHUB_OUTPUT"
        if [ -f "$reports/report.sarif" ]; then echo "sarif=$reports/report.sarif" >>"$GITHUB_OUTPUT"; fi
    - name: Comment
      if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        COMMENT_KEY: ${{ inputs.working-directory }} ${{ inputs.apply-log }} ${{ inputs.comment-key }}
        REPORT: ${{ steps.run.outputs.reports }}/report.md
      run: node "$GITHUB_ACTION_PATH/../../dist/action/comment.js"
    - name: Upload SARIF
      if: inputs.sarif == 'true' && steps.run.outputs.sarif
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.sarif }}
        category: tfmedic ${{ inputs.working-directory }} ${{ inputs.apply-log }} ${{ inputs.comment-key }}
    - name: Give the verdict
      shell: bash
      env:
        STATUS: ${{ steps.run.outputs.status }}
      run: exit "$STATUS"
