"""The terminal front: the same workflow, with a prompt in place of a thread."""
