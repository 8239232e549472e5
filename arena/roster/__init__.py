"""What a bot is: its name, manifest, files, version and build."""
