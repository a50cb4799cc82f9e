"""The HTTP routes: thin, over the services."""
