"""A Java home and its class library."""
