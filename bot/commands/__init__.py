"""What each command does. Each is imported only when it is run, so that the others start quickly."""
