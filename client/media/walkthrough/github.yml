name: Data quality
on:
  schedule:
    - cron: "30 6 * * *"
  workflow_dispatch:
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
      # dqrule must be among the dependencies in package.json.
      - run: npm ci
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.PROJECT }}/.dqrule
          key: dqrule-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: dqrule-
      - run: npx --no-install dqrule run --format github "$PROJECT"
        # For a connection with password: ${env:WAREHOUSE_PASSWORD}
        env:
          WAREHOUSE_PASSWORD: ${{ secrets.WAREHOUSE_PASSWORD }}
      # Baselines need the history of the days that failed too.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ env.PROJECT }}/.dqrule
          key: dqrule-${{ github.run_id }}-${{ github.run_attempt }}
