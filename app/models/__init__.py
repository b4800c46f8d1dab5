"""Models that take part in a study as devices, their training, and any device's overlay on a clip."""
