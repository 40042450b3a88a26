"""`pqcore leak`: whether a program's time, or its power, depends on a secret."""
