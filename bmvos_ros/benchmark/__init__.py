"""What `bmvos benchmark` times, and how."""
