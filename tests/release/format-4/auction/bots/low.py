def bid(view):
    return {"bid": 1}
