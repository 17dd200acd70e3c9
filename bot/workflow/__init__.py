"""Which step follows which. A worker takes one step and commits its result and events together."""
