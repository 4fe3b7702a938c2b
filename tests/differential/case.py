"""One numbered case: a call of an op, of its gradient, or with a wrong argument."""

import random
import re

import numpy as np

import phi_kernels
from tests.differential import elementwise, movement, reductions, regions
from tests.differential.compare import EPSILON, expect_close, map_tensors, tensors_in
from tests.differential.draw import Draw, Tensor
from tests.differential.dtypes import expect_dtypes
from tests.differential.hosts import NumPy
from tests.differential.mistakes import spoiled
from tests.differential.spec import FLOATS, MAX_RANK, OPS

BUILDERS = elementwise.BUILDERS | reductions.BUILDERS | movement.BUILDERS | regions.BUILDERS
GRADIENTS = {f"{name}_grad": name for name in BUILDERS if f"{name}_grad" in OPS} | {
    "tensor_to_array": "array_to_tensor"
}
NAMES = [*BUILDERS, *GRADIENTS]
REFUSALS = (TypeError, ValueError, IndexError, MemoryError, RuntimeError, OverflowError)
# Outputs that only a gradient reads.
INTERMEDIATE = ("arg_max", "summed_ids", "out_index")


def _read(host, result):
    if isinstance(result, (list, tuple)):
        return type(result)(_read(host, item) for item in result)
    return None if result is None else host.read(result)


def _values(args):
    return map_tensors(lambda tensor: tensor.values, args)


def _widened(args):
    return map_tensors(lambda x: Tensor(x.values, "float64") if x.dtype in FLOATS else x, args)


class Case:
    def __init__(self, seed, number, hosts):
        """`hosts` has those of each device. The case runs on one of each."""
        self.random = random.Random(f"{seed} {number}")
        self.name = NAMES[number % len(NAMES)]
        self.hosts = [self.random.choice(own) for own in hosts]
        is_gradient = self.name in GRADIENTS
        self.forward = GRADIENTS.get(self.name, self.name)
        dtypes = [
            dtype
            for dtype in OPS[self.name].dtypes
            if all(host.holds(dtype) for host in self.hosts)
            and (dtype in FLOATS or not is_gradient)
        ]
        self.draw = Draw(self.random, self.random.choice(dtypes), is_gradient)
        self.call = BUILDERS[self.forward](self.draw)
        self.args = dict(zip(OPS[self.forward].args, self.call.args, strict=False))

    def __repr__(self):
        return f"{self.name}({self.args}) in {[type(host).__name__ for host in self.hosts]}"

    def check(self):
        """Returns what kind of case it was."""
        with np.errstate(all="ignore"):
            if self.name in GRADIENTS:
                self._turn_to_gradient()
            if self.random.random() < 0.2:
                return self._check_mistake()
            self._check_gradient() if self.name in GRADIENTS else self._check_forward()
            return "valid"

    def _run(self, host, name, args):
        placed = {
            key: map_tensors(lambda x: host.put(x, self.random), value)
            for key, value in args.items()
        }
        if "place" in OPS[name].args:
            torch = getattr(host, "torch", None)
            # With no array and a GPU, only torch's device says whose the result is.
            placed["place"] = torch.device(host.device) if torch else "cpu"
        return _read(host, getattr(phi_kernels, name)(**placed))

    def _noise(self, terms):
        compute = "float64" if self.draw.dtype == "float64" else "float32"
        return 32 * EPSILON[compute] * max(terms, 1)

    def _expect(self, expected, terms):
        for host in self.hosts:
            found = self._run(host, self.name, self.args)
            expect_dtypes(self.name, self.args, self.draw.dtype, found)
            expect_close(found, expected, self._noise(terms))

    def _check_forward(self):
        self._expect(self.call.reference(*_values(self.call.args)), self.call.terms)

    def _turn_to_gradient(self):
        """Its arguments are named after the op's arguments and outputs."""
        op = OPS[self.forward]
        results = self._run(self.hosts[0], op.name, self.args)
        known = self.args | dict(
            zip(op.outputs, results if len(op.outputs) > 1 else [results], strict=True)
        )
        self.out_grads = {
            f"{name}_grad": map_tensors(lambda x: self.draw.tensor(x.shape, x.dtype), known[name])
            for name in op.outputs
            if name not in INTERMEDIATE
        }
        known |= self.out_grads
        self.args = {name: known[name] for name in OPS[self.name].args if name in known}

    def _check_gradient(self):
        """Against the same in float64; and in float64, against the reference's differences."""
        wide = self._run(
            NumPy(), self.name, {key: _widened(value) for key, value in self.args.items()}
        )
        terms = sum(x.values.size for x in tensors_in(list(self.out_grads.values())))
        largest = max((abs(x.values).max(initial=0) for x in tensors_in(wide)), default=0)
        self._expect(wide, 4 * terms + largest)
        if self.draw.dtype == "float64":
            outputs = OPS[self.name].outputs
            self._check_differences(
                dict(zip(outputs, wide if len(outputs) > 1 else [wide], strict=True))
            )

    def _check_differences(self, gradients):
        step = np.longdouble(1e-9)
        inputs = dict(zip(OPS[self.forward].args, self.call.args, strict=False))
        weights = tensors_in(list(self.out_grads.values()))

        def results():
            found = self.call.reference(*_values(self.call.args))
            found = found[: len(self.out_grads)] if isinstance(found, tuple) else [found]
            # Copies, since a reference may give views of its arguments.
            return [
                np.array(x) for each in found for x in (each if isinstance(each, list) else [each])
            ]

        for name, gradient in gradients.items():
            given = inputs.get(name.removesuffix("_grad"))
            for x, x_grad in zip(
                tensors_in(given),
                gradient if isinstance(gradient, list) else [gradient],
                strict=False,
            ):
                if x.values.size == 0:
                    continue
                at = self.random.randrange(x.values.size)
                middle, sides = x.values.flat[at], []
                for moved in (middle + step, middle - step, middle):
                    x.values.flat[at] = moved
                    sides.append(results())
                slope = sum(
                    (np.nan_to_num(above - below) * weight.values).sum()
                    for above, below, weight in zip(*sides[:2], weights, strict=True)
                ) / (2 * step)
                found = 0 if x_grad is None else x_grad.values.flat[at]
                assert abs(found - slope) <= 1e-5 * (1 + abs(slope)), (
                    f"{name}[{at}] is {found}, not {slope}"
                )

    def _kind_of(self, refusal):
        # torch's allocator raises a RuntimeError.
        is_of_memory = isinstance(refusal, RuntimeError) and re.search("alloc|memory", str(refusal))
        if is_of_memory or isinstance(refusal, MemoryError):
            return MemoryError
        # A GPU names bad data after the op, whichever of its forms was called.
        assert self.forward.removesuffix("_raw") in str(refusal) or self.name in str(refusal), (
            refusal
        )
        return type(refusal)

    def _used(self, key):
        """An op on entry i of a list looks at no other, and array_write not even at that."""
        value = self.args[key]
        if not ("i" in self.args and isinstance(value, list)) or key == "i":
            return value
        return [] if self.forward == "array_write" else value[self.args["i"] :][:1]

    def _check_mistake(self):
        """Every device refuses it alike, with the op's name, or none does."""
        key = self.random.choice(list(self.args))
        self.args[key] = spoiled(self.draw, self.args[key])
        outcomes = []
        for host in self.hosts:
            try:
                outcomes.append(map_tensors(repr, self._run(host, self.name, self.args)))
            except REFUSALS as error:
                outcomes.append(self._kind_of(error))
        if self.name == "roi_pool_grad" and IndexError in outcomes:
            # A device may leave the arg_max of a bin outside the map unread.
            return "refused"
        assert all(outcome == outcomes[0] for outcome in outcomes), (
            f"the devices differ: {outcomes}"
        )
        is_refused = isinstance(outcomes[0], type)
        assert is_refused or all(len(x.shape) <= MAX_RANK for x in tensors_in(self._used(key)))
        return "refused" if is_refused else "accepted"
