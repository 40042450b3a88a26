"""`pqcore leak --power`: a fixed-against-random t-test on simulated traces."""
