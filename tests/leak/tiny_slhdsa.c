/* SLH-DSA's own code with tiny trees. A real signature in software takes a billion cycles, and this
 * one goes through the same hash, chain and tree functions. The test defines N and WITH_SHA2. */
#define SET tiny
#define SET_IN_CAPITALS TINY
#define SLHDSA_SHAKE_TINY_SIG_BYTES SIG_BYTES
enum { HEIGHT = 2, LAYERS = 2, FORS_HEIGHT = 2, FORS_TREES = 3 };
#include "slhdsa_scheme.h"

#define CALL(name) EXPORTED(name)
#define BYTES(name) name##_BYTES
#define SECRET_AT 0
#include "schemes.c"
