name: selheal

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:
  issues:
    types: [edited]

permissions: {}

jobs:
  heal:
    # Skip every issue edit except a ticked box on the dashboard. Only people with write access count.
    if: >-
      github.event_name != 'issues' || (
      contains(github.event.issue.labels.*.name, 'selheal-dashboard') && contains(github.event.issue.body, '- [x]') &&
      (github.event.sender.login != github.event.issue.user.login || github.event.sender.login == github.repository_owner))
    concurrency: selheal
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # push the selheal/** branches
      pull-requests: write
      issues: write # the dashboard issue, and new labels
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/selheal@COMMIT
        with:
          paths: selectors
