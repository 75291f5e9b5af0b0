"""File → cells → layout → roles → Dataset."""
