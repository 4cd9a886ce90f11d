"""What does not go together: rare, negative and indirect patterns."""
