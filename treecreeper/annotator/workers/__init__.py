"""Running jobs outside a request."""
