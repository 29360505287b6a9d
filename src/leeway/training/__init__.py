"""Training, evaluation and the named algorithms."""
