name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --component clippy,rustfmt && rustup default stable
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --component clippy && rustup default stable
      - run: cargo clippy --locked --workspace --all-targets --features gpu -- -D warnings
      - name: Check the shaders on Metal
        run: cargo run --locked --features gpu -- gpu check --device metal
      - name: Run every test
        if: ${{ !cancelled() }}
        run: cargo test --locked --workspace --features gpu --no-fail-fast
