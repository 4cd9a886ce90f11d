"""How a call runs: its options, its job, and the frame around every miner."""
