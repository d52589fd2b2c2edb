name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  double:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm run demo
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run check:imports
      - run: npm test
      # For Node 24 and 26.
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install --yes redis-server
      - run: npm run test:package

  conformance:
    name: conformance (${{ matrix.name }})
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: container
            target: container
          - name: compose
            target: 127.0.0.1:9092,127.0.0.1:9093,127.0.0.1:9094
    env:
      KAFKA_DOUBLE_TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      # For the specs that run Kafka's own Java clients and tools.
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 21
      - if: matrix.name == 'container'
        uses: mamba-org/setup-micromamba@v2
      # The runner's image has the PostgreSQL and the Python that these need.
      - if: matrix.name == 'container'
        run: |
          sudo apt-get update && sudo apt-get install --yes redis-server mariadb-server
          micromamba create --yes --quiet --prefix "$RUNNER_TEMP/mongodb" --channel conda-forge mongodb
          PATH="$PATH:$RUNNER_TEMP/mongodb/bin" npm run test:real
      - if: matrix.name == 'compose'
        run: docker compose up --wait
      - run: npm run conformance
      - if: failure() && matrix.name == 'compose'
        run: docker compose logs --tail 200
      - if: always() && matrix.name == 'compose'
        run: docker compose down --volumes
