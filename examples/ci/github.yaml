# A GitHub Actions workflow. Copy it to .github/workflows/vetbox.yaml, and set the repository
# variable VETBOX_REPOSITORY to the Git URL of vetbox and VETBOX_REVISION to a commit.
name: vetbox
on: [pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      REPOSITORY: ${{ vars.VETBOX_REPOSITORY }}
      REVISION: ${{ vars.VETBOX_REVISION }}
    steps:
      - uses: actions/checkout@v4
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/vetbox
          key: vetbox-${{ runner.os }}-${{ runner.arch }}-${{ vars.VETBOX_REVISION }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: |
          rustup target add wasm32-unknown-unknown
          cargo install --locked --git "$REPOSITORY" --rev "$REVISION" --root ~/vetbox vetbox
          ~/vetbox/bin/vetbox plugin precompile --bundled --out ~/vetbox/precompiled
      - run: ~/vetbox/bin/vetbox check . --precompiled ~/vetbox/precompiled --format github
