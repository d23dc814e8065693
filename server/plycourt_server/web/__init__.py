"""The browser's page: served from the referee's port, or embedded in a report."""
