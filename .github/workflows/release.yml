name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, targets: linux gpu windows }
          - { runner: macos-latest, targets: macos }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - uses: actions/setup-go@v5
        with: { go-version-file: go.mod }
      - uses: goreleaser/goreleaser-action@v6
        with: { install-only: true }
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y g++-mingw-w64-x86-64-posix
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: cuda
          create-args: -c conda-forge cuda-version=12.9 cuda-driver-dev cuda-cudart-dev
      - if: runner.os == 'macOS'
        run: go test -short ./...
      - run: CUDA_HOME=${MAMBA_ROOT_PREFIX:-}/envs/cuda packaging/release ${{ matrix.targets }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ runner.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/*.deb
  publish:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: |
          sha256sum continuo_* > checksums.txt
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" continuo_* checksums.txt
        env:
          GH_TOKEN: ${{ github.token }}
