"""All SQL and all stored files."""
