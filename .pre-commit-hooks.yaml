# One process takes all the staged files, so a selector file that is staged with its baseline is handled once.
# A Python file stands for the selector files whose `source` names it, and most often for none.
- id: selheal-lint
  name: selheal lint
  description: Check selector files and their baselines, with no network.
  entry: selheal lint
  language: python
  files: &selector-files (^|/)selectors/.+\.(ya?ml|lock\.json)$|\.py$
  require_serial: true
  stages: &stages [pre-commit, pre-merge-commit, pre-push, manual]
  # Warnings don't fail the hook, and pre-commit would hide them.
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: selheal-check
  name: selheal check
  description: Fetch the pages of the staged selector files and judge every selector.
  entry: selheal check
  language: python
  files: *selector-files
  require_serial: true
  stages: *stages
  minimum_pre_commit_version: 3.2.0

- id: selheal-heal
  name: selheal heal
  description: Repair the broken selectors of the staged selector files, in place.
  entry: selheal heal
  language: python
  files: *selector-files
  require_serial: true
  stages: *stages
  minimum_pre_commit_version: 3.2.0
