"""The process, request and reply types. Imports nothing but pydantic."""
