"""Numbers from results: the fit, its intervals and the tests that stop early. Entrants are indexes."""
