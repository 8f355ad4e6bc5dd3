name: selheal

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions: {}

concurrency: selheal

jobs:
  heal:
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
