"""A tournament and a match as frozen values. The store makes them, and all other code reads them."""
