def bid(view):
    return {"bid": view["worth"] % 4}
