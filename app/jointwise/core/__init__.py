"""Arrays in, arrays out: no SQL, HTTP, files or clock."""
