# Tests the book and keeps the site as an artefact. It publishes nothing.
name: book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install micromamba, for actionlint
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Build and test the book
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          bash .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: _build/html
          if-no-files-found: error
