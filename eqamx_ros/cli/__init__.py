"""The eqamx command: one module for each subcommand."""
