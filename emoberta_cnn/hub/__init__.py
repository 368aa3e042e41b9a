"""Cards, and pushing to the Hugging Face Hub."""
