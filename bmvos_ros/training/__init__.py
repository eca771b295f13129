"""Data sets, synthetic clips, the training loop and scoring."""
