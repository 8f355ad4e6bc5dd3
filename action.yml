name: selheal
description: Find a scraper's broken selectors, verify new ones and open a pull request.
branding:
  icon: crosshair
  color: green

inputs:
  paths:
    description: Selector files, other tools' files or folders, one a line.
    default: selectors
  mode:
    description: "`pr` repairs and opens pull requests. `check` only judges, and fails the job if anything is wrong."
    default: pr
  token:
    description: The token that pushes, and opens pull requests and the dashboard issue.
    default: ${{ github.token }}
  chooser:
    description: Who picks among the candidates (`local`, `jev` or `ollama`).
    default: local
  model:
    description: The chooser's model, if not its default.
    default: ""
  archive:
    description: "`true`, or an archive's URL, to repair fields that have no baseline by a web archive's capture."
    default: "false"
  labels:
    description: Labels for new pull requests, one a line or separated by commas.
    default: ""
  reviewers:
    description: Logins or ORG/TEAM names to ask for a review, one a line or separated by commas.
    default: ""
  base:
    description: The branch to merge into, if not the repository's default.
    default: ""
  draft:
    description: Whether to open pull requests as drafts.
    default: "false"
  sign-commits:
    description: Whether to make commits through GitHub's API, which signs them for a workflow's or an App's token.
    default: "false"
  verify:
    description: A command to run with the repairs in place, without the token. If it fails, they are dropped.
    default: ""
  shard:
    description: This job's part of the selector files, such as 2/4.
    default: ""
  memory:
    description: Whether to keep the last healthy run's values in the Actions cache, as evidence for repairs.
    default: "true"
  review-page:
    description: Whether to attach the review page to a run that has repairs or suggestions.
    default: "true"
  python:
    description: A Python 3.11 or later to use, in place of downloading one.
    default: ""

outputs:
  ok:
    description: How many fields work.
    value: ${{ steps.run.outputs.ok }}
  broken:
    description: How many fields are broken (in `check` mode).
    value: ${{ steps.run.outputs.broken }}
  repaired:
    description: How many fields have a repair, new or already in a pull request.
    value: ${{ steps.run.outputs.repaired }}
  review:
    description: How many fields are broken with no safe repair.
    value: ${{ steps.run.outputs.review }}
  unchecked:
    description: How many fields are on pages that could not be checked.
    value: ${{ steps.run.outputs.unchecked }}
  new:
    description: How many fields have no baseline yet.
    value: ${{ steps.run.outputs.new }}
  pull-requests:
    description: The URLs of the open pull requests, as a JSON array.
    value: ${{ steps.run.outputs.pull-requests }}
  dashboard:
    description: The dashboard issue's URL, while it lists something.
    value: ${{ steps.run.outputs.dashboard }}

runs:
  using: composite
  steps:
    - name: Get a Python, leaving the job's own alone
      id: python
      if: inputs.python == ''
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.13"
        update-environment: false

    # In a container, the downloaded Python is not where it was built, and has to be told where its library is.
    - name: Install selheal
      id: install
      shell: bash
      env:
        HEAL_PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
        HEAL_SOURCE: ${{ github.action_path }}
        HEAL_PATHS: ${{ inputs.paths }}
        HEAL_CHOOSER: ${{ inputs.chooser }}
        HEAL_SHARD: ${{ inputs.shard }}
        HEAL_BASE: ${{ inputs.base }}
        HEAL_DOWNLOADED: ${{ steps.python.outputs.python-path }}
      run: |
        if [ -n "$HEAL_DOWNLOADED" ]; then
          export LD_LIBRARY_PATH="${HEAL_DOWNLOADED%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        "$HEAL_PYTHON" -I "$HEAL_SOURCE/selheal_action/cli/action_setup.py"

    - name: Restore the last healthy run's values
      if: inputs.memory == 'true'
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.memory }}
        key: ${{ steps.install.outputs.name }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.install.outputs.name }}-

    - name: Run selheal
      id: run
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.mode == 'pr' && inputs.token || '' }}
        HEAL_PYTHON: ${{ steps.install.outputs.python }}
        HEAL_PATHS: ${{ inputs.paths }}
        HEAL_MODE: ${{ inputs.mode }}
        HEAL_CHOOSER: ${{ inputs.chooser }}
        HEAL_MODEL: ${{ inputs.model }}
        HEAL_ARCHIVE: ${{ inputs.archive }}
        HEAL_LABELS: ${{ inputs.labels }}
        HEAL_REVIEWERS: ${{ inputs.reviewers }}
        HEAL_BASE: ${{ inputs.base }}
        HEAL_DRAFT: ${{ inputs.draft }}
        HEAL_VERIFY: ${{ inputs.verify }}
        HEAL_SIGN_COMMITS: ${{ inputs.sign-commits }}
        HEAL_SHARD: ${{ inputs.shard }}
        HEAL_MEMORY: ${{ inputs.memory == 'true' && steps.install.outputs.memory || '' }}
        HEAL_REPORT_HTML: ${{ inputs.review-page == 'true' && steps.install.outputs.review-page || '' }}
        HEAL_DOWNLOADED: ${{ steps.python.outputs.python-path }}
      run: |
        if [ -n "$HEAL_DOWNLOADED" ]; then
          export LD_LIBRARY_PATH="${HEAL_DOWNLOADED%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        "$HEAL_PYTHON" -I -m selheal_action.cli.action run

    # These two also follow a red run, and neither may turn a green one red.
    - name: Keep this run's values
      if: ${{ !cancelled() && inputs.memory == 'true' && steps.run.outputs.ok > 0 }}
      continue-on-error: true
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.memory }}
        key: ${{ steps.install.outputs.name }}-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Attach the review page
      if: ${{ !cancelled() && inputs.review-page == 'true' && (steps.run.outputs.repaired > 0 || steps.run.outputs.review > 0) }}
      continue-on-error: true
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ steps.install.outputs.artifact }}
        path: ${{ steps.install.outputs.review-page }}
        retention-days: 14
