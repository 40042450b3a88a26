"""What a core would take on a chip: `pqcore area`."""
