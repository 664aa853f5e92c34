"""What a caller may ask for. An action checks rights and input, then writes in one transaction."""
