"""The learned detector, which says in each frame whether a candidate direction sounds."""
