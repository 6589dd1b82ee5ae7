# These jobs have never been run: so far the project has been tested on Linux alone.
# A failure here may be a fault of the test set-up. Remove this note once both have passed.
name: Windows and macOS

on: [pull_request, workflow_dispatch]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # The parts of .ci/run that need no Debian package.
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: '3.12'
      - run: npm ci --no-audit --no-fund
      - run: npm run type-check
      - run: npm test
      # A failed test should not hide whether the packages work.
      - run: npm run smoke:pack
        if: ${{ !cancelled() }}
      - run: npm run smoke:git
        if: ${{ !cancelled() }}
      - run: npm run smoke:mcpb
        if: ${{ !cancelled() }}
