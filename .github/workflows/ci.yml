# .ci/run defines the stages. This gives each a job.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  stages:
    runs-on: ubuntu-latest
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@v4
      - id: list
        env:
          LIST: ${{ github.event_name == 'schedule' && '--list-nightly' || '--list' }}
        run: echo "names=$(.ci/run "$LIST" | jq --raw-input --compact-output 'split(" ")')" >> "$GITHUB_OUTPUT"

  run:
    name: ${{ matrix.stage }}
    needs: stages
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        stage: ${{ fromJSON(needs.stages.outputs.names) }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 21
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run "$STAGE"
        env:
          STAGE: ${{ matrix.stage }}
