"""From finished tasks to checked prose, and the files that the user takes away."""
