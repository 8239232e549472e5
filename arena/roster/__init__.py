"""What a bot is, and its way from a path to a running process.

fetching      a path, an archive or a git URL   ->  a folder or one file on this disk
taking        that                              ->  a Bot: a recipe, and files in the source store
languages     files with no bot.toml            ->  what kind of project they are, and how it is built
builder       a Bot                             ->  the Job that runs its build
"""
