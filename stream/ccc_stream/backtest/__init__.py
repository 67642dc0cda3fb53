"""The page that `ccc backtest` writes: one file, with no script and nothing to fetch."""
