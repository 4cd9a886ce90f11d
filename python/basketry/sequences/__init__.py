"""What is bought next: sequential patterns and rules."""
