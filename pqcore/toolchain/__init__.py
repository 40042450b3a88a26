"""Finding and running compilers and FPGA tools, reading ELF files, and the cache."""
