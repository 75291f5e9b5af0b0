"""What a fit means and how far it can be trusted."""
