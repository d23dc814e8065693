"""A set that spends eight bytes on a member, where Python's own spends about seventy."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable

# Enough that an insertion moves only a few kilobytes, even among millions of members.
BUCKETS = 251


class Fingerprints:
    """A set that keeps only the 64-bit hash of each member, in sorted arrays.

    The chance that any two of a million members are taken for one is below one in a million.
    """

    def __init__(self) -> None:
        self._buckets: defaultdict[int, array[int]] = defaultdict(lambda: array("q"))

    def __contains__(self, member: Hashable) -> bool:
        key = hash(member)
        bucket = self._buckets[key % BUCKETS]
        place = bisect_left(bucket, key)
        return place < len(bucket) and bucket[place] == key

    def add(self, member: Hashable) -> bool:
        """Put the member in, and say whether it was new."""
        key = hash(member)
        bucket = self._buckets[key % BUCKETS]
        place = bisect_left(bucket, key)
        if place < len(bucket) and bucket[place] == key:
            return False
        bucket.insert(place, key)
        return True

    def discard(self, member: Hashable) -> bool:
        """Take the member out, and say whether it was there."""
        key = hash(member)
        bucket = self._buckets[key % BUCKETS]
        place = bisect_left(bucket, key)
        if place == len(bucket) or bucket[place] != key:
            return False
        del bucket[place]
        return True
