"""What the cells of a column mean. The estimators, the table reader and the exports share it.

`cells`, `numbers`, `levels`, `dates` and `rows` use the standard library alone, because an export
holds their source. That is why an export reads a row exactly as `predict` does.
"""
