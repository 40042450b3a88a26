"""The timing of a paired core's fetch and queue: when each word can reach the pair stage."""

from collections import deque

from pqcore.timing import QUEUE_WORDS


class QueueTiming:
    """It sees only the words that issue. Those on a wrong path are dropped, and cost nothing."""

    def __init__(self) -> None:
        self._next_answer = 0  # the earliest time at which memory gives the next two words
        self._left = 0  # words of the latest answer that are still to issue
        self._ready = 0  # when those could first be popped
        self._pops: deque[int] = deque(maxlen=QUEUE_WORDS - 1)

    def restart(self, ready: int) -> None:
        """The queue is emptied, and its first new word can be popped at `ready`."""
        self._next_answer, self._left = ready - 1, 0
        self._pops.clear()

    def next_ready(self) -> int:
        """When the next word can be popped."""
        if self._left:
            return self._ready
        pops = self._pops
        has_room_at = pops[0] + 1 if len(pops) == pops.maxlen else 0
        return max(self._next_answer, has_room_at) + 1

    def pop(self, time: int, *, predicted: bool) -> None:
        if not self._left:
            self._next_answer = self._ready = self.next_ready()
            self._left = 2
        self._left -= 1
        if predicted:  # the word beside it is dropped, and so is the next answer
            self._next_answer += 1
            self._left = 0
        self._pops.append(time)
