"""What `memtend assess` measures."""
