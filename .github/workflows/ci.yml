name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Each Rust release brings new lints, which must not fail a change that did not cause them.
  LINTING_RUST: 1.95.0

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      # Ubuntu's own Chromium is a snap, and the runner has Chrome.
      CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v4
        with:
          # The check against the last release reads its commit.
          fetch-depth: 0
      - run: rustup toolchain install $LINTING_RUST --component clippy,rustfmt && rustup default $LINTING_RUST
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install $LINTING_RUST --component clippy && rustup default $LINTING_RUST
      - run: cargo clippy --locked --workspace --all-targets --features gpu -- -D warnings
      - name: Check the shaders on Metal
        run: cargo run --locked --features gpu -- gpu check --device metal
      - name: Run every test
        if: ${{ !cancelled() }}
        run: cargo test --locked --workspace --features gpu --no-fail-fast
      - name: Install the C libraries, and run their programs
        if: ${{ !cancelled() }}
        run: PROFILE=dev capi/check

  others:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2025, ubuntu-24.04-arm]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      # Tests compare the header and the tables byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --no-self-update && rustup default stable
      - run: cargo test --locked --workspace --no-fail-fast
