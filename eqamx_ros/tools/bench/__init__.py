"""`eqamx bench`: our speed beside that of two peers, and the tuned encoders beside plain ones."""
