# Runs the tests and measures the false-positive rates. To do that in your own CI, copy this job
# and set `working-directory` to where you keep seen.
name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  seen:
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        working-directory: .
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: rustup update stable
      - run: cargo test --workspace --all-features
      - run: cargo xtask verify
      # Your own capacity and rate. Add `--keys FILE` for your own keys.
      - run: cargo xtask verify --capacity 1000000 --rate 0.001
