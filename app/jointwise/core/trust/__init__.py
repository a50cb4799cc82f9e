"""What is checked on every request: domain, interval, failure and verdict."""
