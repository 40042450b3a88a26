"""Instructions as data: encodings, operands and plain Python meanings. No hardware."""
