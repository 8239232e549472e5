"""What a bot is: its manifest, name, files and version, from a path, an archive or a git URL."""
