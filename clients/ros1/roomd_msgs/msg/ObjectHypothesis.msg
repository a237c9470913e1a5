string class_id  # a room's name
float64 score    # its probability
