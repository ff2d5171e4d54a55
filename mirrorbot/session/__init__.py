"""Forms and logins: reading them, sending them, and telling when a session is lost."""
