"""What the cells of a column mean. The estimators and the table reader share it."""
