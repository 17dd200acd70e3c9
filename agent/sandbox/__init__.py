"""Places that run generated code. Import a back end from its own module."""
