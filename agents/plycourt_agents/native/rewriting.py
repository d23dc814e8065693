"""A user's function, rewritten so that numba compiles it and gives Python's own answers.

    sum(f(x) for x in xs)      becomes a function of its own, with a loop
    max(xs, key=f)             extreme([(f(x), x) for x in xs], True), and `sorted` likewise
    a * b                      mul(a, b), which raises an error where an int would overflow
    a @ b, np.dot(a, b)        matmul(a, b), which needs no scipy
    {1: 10, 2: 100}            a module-level constant
    WEIGHT, if it is varied    a call that reads it from memory

The result has the same line numbers.
"""

import ast
import operator
from collections import Counter
from copy import deepcopy
from types import FunctionType
from typing import Any

import numpy as np

from plycourt_agents.native import builtins
from plycourt_agents.native.arithmetic import masked_shift, stored_in, within_a_word
from plycourt_agents.native.reach import global_names
from plycourt_agents.native.refusals import refusal
from plycourt_agents.native.syntax import code_of, define, definition_of
from plycourt_agents.native.variables import Variable, variables_in

_MARK = "_plycourt_"
_ITEM, _KEY = f"{_MARK}item", f"{_MARK}key"

_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.MatMult: "matmul",
}

# Before the loop, for each item, and after it.
_LOOPS = {
    "sum": (
        "{0}total, {0}lost = {0}start, 0",
        "{0}total, {0}lost = {0}add_to_sum({0}total, {0}lost, {0}item)",
        "return {0}finish_sum({0}total, {0}lost)",
    ),
    "any": ("pass", "if {0}item: return True", "return False"),
    "all": ("pass", "if not {0}item: return False", "return True"),
}

_REFUSED: dict[type, str] = {
    ast.Try: "compiled code cannot catch errors; test with `if` first",
    ast.Yield: "compiled code has no generator functions; build a list, and return it",
    ast.YieldFrom: "compiled code has no generator functions; build a list, and return it",
    ast.Import: "compiled code cannot import; move this to the top of the file",
    ast.ImportFrom: "compiled code cannot import; move this to the top of the file",
    ast.ClassDef: "compiled code has no classes; use tuples and functions",
    ast.With: "compiled code has no `with`; do this at the top of the file",
    ast.Match: "compiled code has no `match`; use `if` and `elif`",
}
_READ_ONLY = ("get", "keys", "values", "items")
_RANDOM = "compiled code would draw other random numbers; draw them as the file loads"
_TOO_LARGE = "the number has more than 63 bits; use a float, or math.inf"


def rewritten(function: FunctionType) -> FunctionType:
    """Raises `CannotCompile`. What was typed at a prompt has no source, and stays as it is."""
    code = function.__code__
    if _MARK in function.__globals__:
        return function
    if (definition := definition_of(code)) is None:
        if code.co_filename.startswith("<"):
            return function
        cause = "its source has changed, or shares the line; give it a `def` of its own"
        raise refusal(code.co_filename, code.co_firstlineno, cause)
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    namespace = function.__globals__ | variables_in(function.__globals__)
    namespace |= zip(code.co_freevars, cells, strict=True)
    definition.decorator_list, definition.args.defaults = [], []
    definition = _Rewriter(definition, code.co_filename, namespace).visit(definition)
    return FunctionType(
        code_of(definition, code.co_filename), namespace, None, function.__defaults__
    )


class _Rewriter(ast.NodeTransformer):
    def __init__(self, definition: ast.FunctionDef, file: str, namespace: dict[str, Any]) -> None:
        self._file, self._namespace = file, namespace
        namespace[_MARK] = True
        for helper in (builtins.add_to_sum, builtins.finish_sum):
            self._name_for(helper)
        parts = list(ast.walk(definition))[1:]
        self._mentions = _mentions(definition)
        self._stored = {p.id for p in parts if isinstance(p, ast.Name) and _is_stored(p)}
        self._closures = {p.name for p in parts if isinstance(p, ast.FunctionDef)}
        self._locals = self._stored | {p.arg for p in parts if isinstance(p, ast.arg)}
        self._changed = set()
        """The local containers that may be written to."""
        for part in parts:
            match part:
                case ast.Assign([ast.Name(name)], ast.Lambda()):
                    self._closures.add(name)
                case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
                    self._changed.add(name)
                case ast.Attribute(ast.Name(name), method) if method not in _READ_ONLY:
                    self._changed.add(name)
        self._locals |= self._closures

    def visit(self, node: ast.AST) -> Any:
        if type(node) in _REFUSED:
            raise self._refusal(node, _REFUSED[type(node)])
        new = super().visit(node)
        for each in new if isinstance(new, list) else [new] * hasattr(node, "lineno"):
            _locate(each, node)
        return new

    # Statements

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_Global(self, node: ast.Global) -> ast.AST:
        if self._stored.intersection(node.names):
            raise self._refusal(node, "compiled code cannot set a global; return the value instead")
        return ast.Pass()

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        return self._again(
            ast.Assign([node.target], node.value) if node.value else ast.Pass(), node
        )

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        target = node.targets[0]
        may_change = not isinstance(target, ast.Name) or target.id in self._changed
        if may_change and isinstance(node.value, ast.Dict | ast.Set):
            self.generic_visit(node.value)
            return node
        self.generic_visit(node)
        if isinstance(target, ast.Subscript) and not _pops(target.value):
            node.value = self._call(stored_in, deepcopy(target.value), node.value)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        target, current = node.target, deepcopy(node.target)
        if _pops(target):
            raise self._refusal(node, "it pops in an index; put that in a variable first")
        current.ctx = ast.Load()
        if type(node.op) in _OPERATORS and not isinstance(node.op, ast.MatMult):
            operation = getattr(operator, f"i{_OPERATORS[type(node.op)]}")
            return self._again(
                ast.Assign([target], self._call(operation, current, node.value)), node
            )
        if _is_shift(node.value) or isinstance(node.op, ast.MatMult):
            return self._again(ast.Assign([target], ast.BinOp(current, node.op, node.value)), node)
        if isinstance(node.op, ast.Div):
            quotient = self._call(operator.itruediv, current, node.value)
            return self._again(ast.Assign([target], quotient), node)
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Call(ast.Attribute(ast.Name() as items, "sort"), [], [_, *_] as options):
                whole = ast.Subscript(deepcopy(items), ast.Slice(), ast.Store())
                ordered = ast.Call(_load("sorted"), [items], options)
                return self._again(ast.Assign([whole], ordered), node)
        return self.generic_visit(node)

    # Expressions

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(value := self._value(node), Variable):
            return self._call(value.reader())
        if "random" in (
            getattr(value, "__name__", None),
            type(getattr(value, "__self__", 0)).__module__,
        ):
            raise self._refusal(node, _RANDOM)
        if isinstance(value, int) and value.bit_length() > 63:
            raise self._refusal(node, _TOO_LARGE)
        return self._name_for(operator.matmul) if value is np.dot or value is np.matmul else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if self._value(node.value) is np and node.attr == "random":
            raise self._refusal(node, _RANDOM)
        if self._value(node.value) is np and node.attr in ("dot", "matmul"):
            return self._name_for(operator.matmul)
        return self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, int) and node.value.bit_length() > 63:
            raise self._refusal(node, _TOO_LARGE)
        return node

    def visit_Dict(self, node: ast.Dict | ast.Set) -> ast.AST:
        try:
            table = ast.literal_eval(node)
        except (ValueError, TypeError):
            table = None
        return self._name_for(table) if table else self.generic_visit(node)

    visit_Set = visit_Dict  # noqa: N815

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        for mask, shift in (node.left, node.right), (node.right, node.left):
            if (
                isinstance(node.op, ast.BitAnd)
                and isinstance(shift, ast.BinOp)
                and _is_shift(shift)
            ):
                return self._call(masked_shift, *map(self.visit, (mask, shift.left, shift.right)))
        self.generic_visit(node)
        if name := _OPERATORS.get(type(node.op)):
            return self._call(getattr(operator, name), node.left, node.right)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        """numba loses the value of `:=`, unless it comes from a branch."""
        self.generic_visit(node)
        node.value = ast.IfExp(_load(_MARK), node.value, deepcopy(node.value))
        return node

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        return self._again(ast.ListComp(node.elt, node.generators), node)

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = _unlisted(node.iter)
        return node

    visit_comprehension = visit_For

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name, options = self._builtin(node.func), {k.arg: k.value for k in node.keywords}
        if name in _LOOPS and node.args:
            return self._as_loop(name, node.args[0], [*node.args[1:], *options.values()])
        if node.args and (name == "sorted" or (name in ("min", "max") and options)):
            return self._by_key(name, node.args, options)
        self.generic_visit(node)
        match node.func, node.args:
            case ast.Attribute(_, "legal_moves"), _:
                return ast.Call(
                    _load("list"), [node], []
                )  # which can be sorted, sliced and changed
            case ast.Attribute(array, "dot"), [other]:
                return self._call(operator.matmul, array, other)
            case ast.Attribute(ast.Name("math"), "floor" | "ceil"), [number]:
                node.args = [self._call(within_a_word, number)]
            case _, [number] if name in ("int", "round"):
                node.args = [self._call(within_a_word, number)]
            case _, [items] if name == "len":
                node.args = [_unlisted(items)]
            case _, [items] if name == "reversed":
                backwards = ast.Slice(step=ast.Constant(-1))
                return ast.Subscript(ast.Call(_load("list"), [items], []), backwards, ast.Load())
            case _, [base, exponent] if name == "pow":
                return self._call(operator.pow, base, exponent)
        return node

    def _as_loop(self, name: str, items: ast.expr, start: list[ast.expr]) -> ast.expr:
        """A call of a new function, whose arguments are the local variables that it reads."""
        if not isinstance(items, ast.GeneratorExp) or self._closures & set(_mentions(items)):
            element, clauses = _load(_ITEM), [_clause(_ITEM, items)]  # a closure cannot be passed
        else:
            element, clauses = items.elt, items.generators
            for part in ast.walk(items):
                if isinstance(part, ast.NamedExpr):
                    variable = part.target.id
                    if _mentions(items)[variable] < self._mentions[variable]:
                        cause = f"{variable} is also used outside the generator; write a loop"
                        raise self._refusal(part, cause)
        element, clauses = self.visit(element), list(map(self.visit, clauses))
        before, step, after = (ast.parse(line.format(_MARK)).body for line in _LOOPS[name])
        for template in (*before, *step, *after):
            _locate(template, items, anew=True)
        body: list[ast.stmt] = [ast.Assign([ast.Name(_ITEM, ast.Store())], element), *step]
        for clause in reversed(clauses):
            for condition in reversed(clause.ifs):
                body = [ast.If(condition, body, [])]
            source = _load(f"{_MARK}items") if clause is clauses[0] else clause.iter
            body = [ast.For(clause.target, source, body, [])]

        def code(parameters: list[str]) -> Any:
            definition = define(name, ", ".join(parameters), [*before, *body, *after])
            _locate(definition.args, items, anew=True)
            return code_of(_locate(ast.copy_location(definition, items), items), self._file)

        given = [f"{_MARK}items", f"{_MARK}start"]
        free = [variable for variable in global_names(code(given)) if variable in self._locals]
        first = self.visit(start[0]) if start else ast.Constant(0)
        loop = FunctionType(code(given + free), self._namespace)
        return self._call(loop, clauses[0].iter, first, *map(_load, free))

    def _by_key(self, name: str, args: list[ast.expr], options: dict[Any, ast.expr]) -> ast.expr:
        items = args[0] if len(args) == 1 else ast.Tuple(args, ast.Load())
        match options.get("key"):
            case None:
                variable, key = _KEY, _load(_KEY)
            case ast.Lambda(ast.arguments([], [ast.arg(variable)]), key):
                pass
            case function:
                variable, key = _KEY, ast.Call(function, [_load(_KEY)], [])
        pair = ast.Tuple([key, _load(variable)], ast.Load())
        pairs = self._again(ast.ListComp(pair, [_clause(variable, items)]), args[0])
        if name == "sorted":
            reverse = self.visit(options.get("reverse", ast.Constant(False)))
            return self._call(builtins.in_order, pairs, reverse)
        largest = ast.Constant(name == "max")
        if "default" in options:
            return self._call(builtins.extreme_or, pairs, largest, self.visit(options["default"]))
        return self._call(builtins.extreme, pairs, largest)

    def _again(self, new: ast.AST, old: ast.AST) -> Any:
        """Rewrite what has been put in the place of `old`."""
        return self.visit(_locate(new, old))

    def _value(self, node: ast.expr) -> Any:
        """What a global name stands for; None for any other expression."""
        is_global = isinstance(node, ast.Name) and node.id not in self._locals
        return self._namespace.get(getattr(node, "id", "")) if is_global else None

    def _builtin(self, node: ast.expr) -> str:
        name = node.id if isinstance(node, ast.Name) else ""
        return "" if name in self._locals or name in self._namespace else name

    def _name_for(self, value: Any) -> ast.expr:
        name = _MARK + getattr(value, "__name__", "table")
        if self._namespace.setdefault(name, value) is not value:
            self._namespace[name := f"{name}{len(self._namespace)}"] = value
        return _load(name)

    def _call(self, function: Any, *args: ast.expr) -> ast.expr:
        return ast.Call(self._name_for(function), list(args), [])

    def _refusal(self, node: Any, cause: str) -> Exception:
        return refusal(self._file, node.lineno, cause)


def _load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _clause(variable: str, items: ast.expr) -> ast.comprehension:
    return ast.comprehension(ast.Name(variable, ast.Store()), items, [], 0)


def _locate(new: Any, old: Any, anew: bool = False) -> Any:
    """Give the parts of `new` that have no line, or with `anew` all of them, that of `old`."""
    for part in ast.walk(new):
        if anew or not hasattr(part, "lineno"):
            ast.copy_location(part, old)
    return new


def _mentions(node: ast.AST) -> Counter[str]:
    return Counter(part.id for part in ast.walk(node) if isinstance(part, ast.Name))


def _is_stored(node: ast.Name) -> bool:
    return isinstance(node.ctx, ast.Store)


def _is_shift(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.LShift)


def _pops(node: ast.expr) -> bool:
    """In compiled code, that is how evaluating an expression twice could be seen."""
    return any(getattr(part, "attr", "") in ("pop", "popitem") for part in ast.walk(node))


def _unlisted(node: ast.expr) -> ast.expr:
    """The legal moves need not be made a list just to be counted or looped over."""
    match node:
        case ast.Call(ast.Name("list"), [ast.Call(ast.Attribute(_, "legal_moves")) as moves]):
            return moves
    return node
