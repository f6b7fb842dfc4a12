"""Guard the chat requests of clients that know nothing of the guard."""
