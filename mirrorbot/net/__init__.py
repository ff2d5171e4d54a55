"""The download handler and its pacing."""
