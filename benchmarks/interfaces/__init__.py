"""Every feature's time through bare HTTP, the Python client and the command line."""
