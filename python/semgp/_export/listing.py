"""A model as assignments to an array t: the inputs of its lowered graph, then the statements."""

import re

from .. import _core
from .._inspect import columns_of, names_of
from .infix import CONSTANT, INPUT, PRIMITIVES, REFERENCE, Language, Text, number

# Past this many tokens, compilers are slow on statements, so a table and a loop take their place.
_MOST_SPELT_OUT = 4000
_MOST_NESTING = 40  # compilers and Python's parser limit it
STORE = len(PRIMITIVES)  # a table's code for the end of a statement
MACHINE_CODES = {"constant": CONSTANT, "reference": REFERENCE, "store": STORE}


def is_inline(formula: str) -> bool:
    """Plain arithmetic that names each argument once."""
    names = re.findall(r"[a-z]+", formula)
    return len(names) == len(set(names)) and re.fullmatch(r"[abcdv +*()-]+", formula) is not None


class Listing:
    def __init__(self, model: _core.Model, language: Language) -> None:
        self.language, lowered = language, _core.lowered(model)
        self.names, self.columns, self.classes = names_of(model), columns_of(model), model.classes
        self._statements, self._destinations, self.outputs, self.size = _core.code_of(lowered)
        tokens = [token for statement in self._statements for token in statement]
        self.is_long = len(tokens) > _MOST_SPELT_OUT
        self.ops = sorted({op for op, _, _ in tokens if op > REFERENCE})

        inputs = _core.inputs_of(lowered)
        read = sorted({index for op, index, _ in tokens if op == INPUT})
        self._places = {index: self.size + k for k, index in enumerate(read)}
        self.size += len(read)
        # Each place in t, with the column that it reads, and the table that it looks that up in.
        self.inputs = [(place, *inputs[index]) for index, place in self._places.items()]

    def functions(self) -> list[tuple[str, str, str]]:
        """The name, the parameters and the body of each function that is called."""
        found = []
        for primitive in (PRIMITIVES[op] for op in self.ops):
            if self.is_long or not is_inline(primitive.formula):
                variables = {name: Text(name) for name in primitive.variables}
                body = self.language.write(primitive.formula, variables).text
                found.append((f"{primitive.name}_of", primitive.variables, body))
        return found

    def statements(self) -> list[tuple[int, str]]:
        """Each place in t, with what it gets. What is nested too deep takes spare places."""
        lines, first_spare = [], self.size
        for tokens, destination in zip(self._statements, self._destinations, strict=True):
            stack: list[Text] = []
            for op, index, value in tokens:
                if op > REFERENCE:
                    stack.append(self._apply(op, value, stack))
                elif op == CONSTANT:
                    stack.append(number(value))
                else:
                    stack.append(Text(f"t[{self._places[index] if op == INPUT else index}]"))
                if stack[-1].depth >= _MOST_NESTING:
                    spare = first_spare + len(stack) - 1
                    self.size = max(self.size, spare + 1)
                    lines.append((spare, stack.pop().text))
                    stack.append(Text(f"t[{spare}]"))
                    first_spare = self.size  # a pending expression may still name the last one
            lines.append((destination, stack[0].text))
        return lines

    def _apply(self, op: int, value: float, stack: list[Text]) -> Text:
        primitive = PRIMITIVES[op]
        variables = primitive.take_arguments(stack, value)
        if is_inline(primitive.formula):
            return self.language.write(primitive.formula, variables)
        arguments = ", ".join(part.text for part in variables.values())
        depth = 1 + max(part.depth for part in variables.values())
        return Text(f"{primitive.name}_of({arguments})", depth=depth)

    def table(self) -> tuple[list[int], list[float], int]:
        """Codes for a stack machine, the numbers that it takes in turn, and the stack's height.

        A code is 256 times a place in t, plus an operation. Features are references too.
        """
        codes, numbers, highest = [], [], 0
        counts = {op: len(PRIMITIVES[op].variables) for op in self.ops}
        for tokens, destination in zip(self._statements, self._destinations, strict=True):
            height = 0
            for op, index, value in tokens:
                if op == CONSTANT or counts.get(op, 0) > PRIMITIVES[op].arity:
                    codes.append(CONSTANT)
                    numbers.append(value)
                if op == INPUT:
                    codes.append(256 * self._places[index] + REFERENCE)
                elif op != CONSTANT:
                    codes.append(256 * index + op)
                height += 1 - PRIMITIVES[op].arity
                highest = max(highest, height + 1)
            codes.append(256 * destination + STORE)
        return codes, numbers, highest
