"""The pre-flight test of an agent."""
