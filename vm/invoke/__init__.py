"""Call sites, method handles and reflective calls."""
