"""`ccc up`: the whole product on one machine, kept running."""
