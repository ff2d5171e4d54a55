"""What the user sees and presses while a run lasts."""
