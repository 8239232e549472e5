def bid(view):
    return {"bid": 2}
