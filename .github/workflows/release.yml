# For a tag such as v0.2.0: the command and the Python wheel for three systems, in a draft release.
# It has been checked with actionlint, and has never been run.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest image, since what it builds needs a C library at least as new as its own.
          - { runner: ubuntu-22.04, system: linux-x86_64 }
          - { runner: macos-14, system: macos-arm64 }
          - { runner: windows-2022, system: windows-x86_64, ending: .exe }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Choose Rust
        run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build the wheel, and with it the command
        run: pip wheel . --no-deps --wheel-dir dist --config-settings maturin.build-args='--compatibility pypi'
      - name: Try both
        run: |
          pip install dist/*.whl
          cd "$RUNNER_TEMP"
          stackbout demo
          python -c 'import gymnasium, stackbout; gymnasium.make("stackbout/Solo-v0").reset(seed=1)'
      - name: Pack the command
        env:
          ARCHIVE: dist/stackbout-${{ matrix.system }}.tar.gz
          COMMAND: stackbout${{ matrix.ending }}
        run: tar -czf "$ARCHIVE" README.md LICENSE-* docs -C target/release "$COMMAND"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- * >"$RUNNER_TEMP/SHA256SUMS"
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft ./* "$RUNNER_TEMP/SHA256SUMS"
