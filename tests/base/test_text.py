from arena.base.text import suggestion


def test_part_of_a_long_name_suggests_that_name_and_not_a_lookalike():
    known = ["bot-Tom-Smith-Jones", "Jo-Smith-Jones_2300111_late_again", "Jo-Smith_2300112"]
    assert suggestion("Jo Smith-Jones", known) == f'Did you mean "{known[1]}"?'
    assert suggestion("2300112", known) == f'Did you mean "{known[2]}"?'
