"""What the demo, the benchmark and the soak need: clients of the node, and the peers that it races."""
