"""Built-in tasks, and adapters that give any environment one batched interface."""
