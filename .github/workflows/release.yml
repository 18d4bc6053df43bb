# Builds the engine on each platform, packs all of them into the plugins, tries each archive on its own platform, and
# for a tag drafts a release.
name: Release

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
        include: &platforms
          - { platform: linux-x86_64, runner: ubuntu-24.04 }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm }
          - { platform: macos-x86_64, runner: macos-15-intel }
          - { platform: macos-aarch64, runner: macos-15 }
          - { platform: windows-x86_64, runner: windows-2025 }
          - { platform: windows-aarch64, runner: windows-11-arm }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: &java { distribution: microsoft, java-version: 21 }
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: engine-${{ matrix.platform }}
          path: target/dist/native
      - uses: actions/upload-artifact@v4
        with:
          name: command-${{ matrix.platform }}
          path: target/dist/bin

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: *java
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - uses: actions/download-artifact@v4
        with: { pattern: engine-*, path: target/engines, merge-multiple: true }
      - uses: actions/download-artifact@v4
        with: { pattern: command-*, path: target/commands }
      - run: cargo xtask dist --native target/engines
      - name: Make an archive for each platform
        run: |
          mkdir target/archives
          for command in target/commands/command-*; do
            folder="target/gin-${command#*/command-}"
            mkdir "$folder"
            cp -r target/dist/{repository,gin.init.gradle,settings.xml} "$folder"
            cp -r "$command" "$folder/bin"
            chmod +x "$folder"/bin/*
            tar -C target -czf "target/archives/${folder#target/}.tar.gz" "${folder#target/}"
          done
          cd target/archives && sha256sum -- *.tar.gz > SHA256SUMS
      - uses: actions/upload-artifact@v4
        with: { name: archives, path: target/archives }

  try:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        include: *platforms
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: *java
      - uses: gradle/actions/setup-gradle@v4
        with: { gradle-version: 9.3.1, cache-disabled: true }
      - uses: actions/download-artifact@v4
        with: { name: archives }
      - name: Run a job with the command, Maven and Gradle
        env:
          GIN_HOME: ${{ github.workspace }}/gin-${{ matrix.platform }}
        run: |
          tar -xzf gin-${{ matrix.platform }}.tar.gz
          cd examples/blog
          "$GIN_HOME/bin/gin" sample --patch-count 10
          mvn --batch-mode --global-settings "$GIN_HOME/settings.xml" gin:sample -Dgin.patchCount=10
          gradle --init-script "$GIN_HOME/gin.init.gradle" ginSample -Pgin.patchCount=10

  release:
    needs: try
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { name: archives }
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
