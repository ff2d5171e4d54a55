"""What is made from a finished mirror. Nothing here needs the network, but for the mail."""
