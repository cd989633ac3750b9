name: Game

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  game:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: foundry-rs/foundry-toolchain@v1
      - run: forge test

      # Set TURNGRID_GIT_REV too, once you have deployed: `verify` compares the referee with this version's.
      - id: turngrid
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/turngrid
          key: turngrid-${{ vars.TURNGRID_GIT_URL }}-${{ vars.TURNGRID_GIT_REV }}
      - if: steps.turngrid.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.TURNGRID_GIT_URL }}
          REV: ${{ vars.TURNGRID_GIT_REV }}
        run: cargo install --locked --git "${URL:?set the repository variable TURNGRID_GIT_URL}" ${REV:+--rev "$REV"} turngrid

      - run: turngrid test src/Corners.sol
      - if: github.event_name == 'push' && hashFiles('deployments/*.json') != ''
        env:
          ETH_RPC_URL: ${{ secrets.ETH_RPC_URL }}
        run: turngrid verify
