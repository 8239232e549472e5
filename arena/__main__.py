from arena.cli import main

main(prog_name="arena")
