"""Training the checker's adapter: the one that ships, and users' own."""
