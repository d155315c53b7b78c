name: Data quality
on:
  schedule:
    - cron: "30 6 * * *"
  workflow_dispatch:
concurrency: data-quality
permissions:
  contents: read
env:
  PROJECT: "."
jobs:
  rules:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # Commit this package: `npm pack` builds it in a clone of dqrule.
      - run: npm install --global ./tools/dqrule.tgz
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.PROJECT }}/.dqrule/history
          key: dqrule-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: dqrule-
      - run: dqrule run --format github "$PROJECT"
        # For a connection with password: ${env:WAREHOUSE_PASSWORD}
        env:
          WAREHOUSE_PASSWORD: ${{ secrets.WAREHOUSE_PASSWORD }}
      # Baselines need the history of the days that failed too.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ env.PROJECT }}/.dqrule/history
          key: dqrule-${{ github.run_id }}-${{ github.run_attempt }}
