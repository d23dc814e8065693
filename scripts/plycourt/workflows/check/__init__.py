"""The job of `check`: testing an agent or a game file before it is used. Start at `exam`."""
