# Tests each change. Then publishes the site on GitHub Pages, and attaches it to each release. See docs/publishing.md.
name: Pages

on:
  push:
    branches: [main]
  pull_request:
  release:
    types: [published]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          cache: npm
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/tabloom
            ~/.cargo/registry
            target
          key: site-${{ runner.os }}-${{ hashFiles('Cargo.lock', 'scripts/lib/tools.sh') }}
          restore-keys: site-${{ runner.os }}-
      - name: Build and test the site
        run: scripts/test
      - name: Add the project's own setup, if it has one
        if: hashFiles('tabloom-setup.zip') != ''
        run: cp tabloom-setup.zip dist/
      - if: github.event_name != 'release' && github.event_name != 'pull_request'
        uses: actions/upload-pages-artifact@v5
        with:
          path: dist
      - if: github.event_name == 'release'
        uses: actions/upload-artifact@v7
        with:
          name: site
          path: dist

  deploy:
    # By default, the github-pages environment refuses a deployment from a tag.
    if: github.event_name != 'release' && github.event_name != 'pull_request'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  attach:
    if: github.event_name == 'release'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: site
          path: site
      - name: Attach the site to the release
        working-directory: site
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.event.release.tag_name }}
        run: |
          zip -qr ../tabloom-site.zip .
          gh release upload "$TAG" ../tabloom-site.zip --clobber
