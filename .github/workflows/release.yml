name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Check that the tag names the package's version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - run: npm run release -- --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/latest/download"
      - uses: actions/upload-artifact@v5
        with:
          name: release
          path: dist/release
          compression-level: 0
          if-no-files-found: error

  try:
    name: Install on ${{ matrix.os }} ${{ matrix.image }}
    needs: build
    strategy:
      matrix:
        include:
          - os: ubuntu-24.04
          - os: ubuntu-24.04-arm
          - os: macos-15
          - os: macos-15-intel
          - { os: ubuntu-24.04, image: alpine }
          - { os: ubuntu-24.04-arm, image: alpine }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v6
        with:
          name: release
          path: dist/release
      - if: ${{ !matrix.image }}
        run: sh packaging/try-release.sh
      - if: ${{ matrix.image }}
        env:
          IMAGE: ${{ matrix.image }}
        run: |
          docker run --rm --volume "$PWD:/repository:ro" "$IMAGE" \
            sh -c 'apk add bash curl libgcc libstdc++ && sh /repository/packaging/try-release.sh'

  publish:
    needs: [test, try]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: release
          path: release
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" release/* --verify-tag --generate-notes --prerelease="$PRERELEASE"
