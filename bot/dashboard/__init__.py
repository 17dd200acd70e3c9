"""A live, read-only view of the runs, for the operator."""
