"""`python -m eqamx_ros` is the `eqamx` command."""

from eqamx_ros.cli.main import main

main()
