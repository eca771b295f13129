"""Pictures, masks, video and overlays, as NumPy arrays."""
