"""The messages between the arena and a bot. `messages` defines them; `wire` encodes them at speed."""
