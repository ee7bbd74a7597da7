"""What environments and agents share. It imports neither."""
