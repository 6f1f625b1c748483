"""Questions across tables, for pages and reports. They only read."""
