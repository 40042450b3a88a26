"""What the stages do in this cycle, for `pqcore trace`."""

from amaranth.lib import data

# Every field is whole bytes, as in the retirement port.
PROBE = data.StructLayout(
    {
        "fetched_pc": 32,  # the address that fetch showed in the cycle before
        "answered": 8,  # memory gives the word at that address
        "stalled": 8,  # execute keeps its instruction
        "jumps": 8,  # execute steers fetch
        "redirects": 8,  # commit does
        "frozen": 8,  # commit waits, and nothing moves
        # These are zero without paired issue.
        "queued": 8,  # how many words are in the queue
        "pushed": 8,  # how many enter it
        "popped": 8,  # and how many leave it for decode
    }
)
