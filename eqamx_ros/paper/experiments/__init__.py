"""The experiments of the paper's Tables 3 to 7, on our data."""
