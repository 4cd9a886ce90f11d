"""What to offer a basket next."""
