#!/usr/bin/env python3
"""Prints a C++ program of random OpenMP loop nests that checks itself.

Each nest appears twice: as a target region, and without directives as the host's
reference. Both run with several sets of bounds. All arithmetic is exact, so the
results must agree bit for bit. A nest depends only on the seed and its number, and
the program runs a single one if it is given the name, such as `nest17`.
"""

import argparse
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

RUNS = 6
# With no more iterations, a float's sum of values below 4 stays exact.
MOST_ITERATIONS = 200_000
TRIP_COUNTS = (1, 2, 3, 7, 27, 31, 32, 33, 64, 100, 127, 128, 129, 256, 257, 1000)
LARGE_TRIP_COUNTS = (1025, 4099, 33_000, 65_536, 199_999)
TILE = 40

# The host's version leaves out each line that starts with this mark.
DEVICE = "@"


@dataclass(frozen=True)
class Integer:
    bits: int
    signed: bool

    def __str__(self) -> str:
        return f"{'' if self.signed else 'u'}int{self.bits}_t"

    @property
    def most(self) -> int:
        return (1 << self.bits - self.signed) - 1

    @property
    def least(self) -> int:
        return -self.most - 1 if self.signed else 0

    def literal(self, value: int) -> str:
        return (
            f"{self}({value % 2**64}u)" if abs(value) >= 2**31 else f"{self}({value})"
        )


INT, LONG = Integer(32, True), Integer(64, True)
COUNTERS = (
    *(INT, INT, INT, INT, LONG, LONG),
    *(Integer(bits, False) for bits in (8, 16, 32, 32, 64, 64)),
    *(Integer(bits, True) for bits in (8, 16)),
)


@dataclass(frozen=True)
class Reduction:
    """In the texts, R stands for the variable and V for a random 64-bit value."""

    operator: str
    declaration: str
    update: str
    item: str = "R"
    parts: Sequence[str] = ("R",)

    def named(self, name: str) -> "Reduction":
        return Reduction(
            self.operator,
            self.declaration.replace("R", name),
            self.update.replace("R", name),
            self.item.replace("R", name),
            [part.replace("R", name) for part in self.parts],
        )


def array_reduction(operator: str, kind: str, update: str, bins: int) -> Reduction:
    parts = [f"R[{index}]" for index in range(bins)]
    update = update.replace("B", f"R[V / 7 % {bins}]")
    return Reduction(operator, f"{kind} R[{bins}] = {{5}};", update, "R", parts)


def section_reduction(kind: str, first: int, bins: int) -> Reduction:
    size = first + bins + 1
    return Reduction(
        "+",
        f"{kind} RStorage[{size}] = {{1, 2}}, *R = RStorage;",
        f"R[{first} + V / 7 % {bins}] += V % 4;",
        f"R[{first}:{bins}]",
        [f"R[{index}]" for index in range(size)],
    )


REDUCTIONS = (
    Reduction("+", "double R = 3;", "R += V % 1000;"),
    Reduction("+", "double R = 0;", "if (V % 3) R -= V % 64 * 0.25;"),
    Reduction("+", "float R = 1;", "R += V % 4;"),
    Reduction("+", "int R = -7;", "R += V % 100;"),
    Reduction("+", "uint64_t R = 9;", "R += V;"),
    Reduction("+", "uint8_t R = 200;", "R += V;"),
    Reduction("*", "uint32_t R = 3;", "R *= uint32_t(V) | 1;"),
    Reduction("^", "uint16_t R = 77;", "R ^= V;"),
    Reduction("|", "uint64_t R = 0;", "R |= uint64_t(V % 50 == 0) << V / 50 % 64;"),
    Reduction(
        "&", "uint32_t R = ~0u;", "R &= ~(uint32_t(V % 50 == 0) << V / 50 % 32);"
    ),
    Reduction("&&", "bool R = true;", "R = R && V % 5000;"),
    Reduction("||", "int R = 0;", "R = R || V % 5000 == 0;"),
    Reduction("max", "int64_t R = -5;", "R = int64_t(V) > R ? int64_t(V) : R;"),
    Reduction(
        "max", "float R = -1e9;", "if (-1.f - V % 99999 > R) R = -1.f - V % 99999;"
    ),
    Reduction("min", "double R = 1e9;", "R = V % 999983 < R ? V % 999983 : R;"),
    Reduction("min", "int16_t R = 999;", "R = int16_t(V) < R ? int16_t(V) : R;"),
    Reduction(
        "+",
        "_Complex float R = 1;",
        "__real__ R += V % 4, __imag__ R -= V % 3;",
        parts=("__real__ R", "__imag__ R"),
    ),
    Reduction(
        "merge",
        "Tally R = {2, 1, 0};",
        "R = merge(R, {double(V % 9), uint8_t(V), int32_t(V >> 40)});",
        parts=("R.Sum", "R.Bits", "R.Most"),
    ),
    array_reduction("+", "int", "++B;", 40),
    array_reduction("+", "double", "B += V % 10;", 3),
    array_reduction("max", "uint32_t", "B = uint32_t(V) > B ? uint32_t(V) : B;", 9),
    # The load and the store are apart, so a copy that threads share loses updates.
    array_reduction("+", "uint64_t", "{ uint64_t Old = B; B = Old + V; }", 5),
    section_reduction("float", 0, 16),
    section_reduction("int64_t", 3, 33),
    section_reduction("double", 0, 1),
)

# The reductions that the lanes of a spread loop can share.
LANE_REDUCTIONS = (
    Reduction("+", "double R = 3;", "R += V % 1000;"),
    Reduction("+", "float R = 1;", "if (V % 3) R -= V % 4;"),
    Reduction("+", "int R = -7;", "R += int(V % 100);"),
    Reduction("+", "uint64_t R = 9;", "R += V, R -= V >> 9;"),
    Reduction("*", "uint32_t R = 3;", "R *= uint32_t(V) | 1;"),
    Reduction("^", "uint64_t R = 77;", "R ^= V;"),
    Reduction("&", "uint64_t R = ~0ul;", "R &= ~(uint64_t(V % 9 == 0) << V % 61);"),
)

# The arrays of which a team can share one copy.
HISTOGRAMS = (
    array_reduction("+", "int", "++B;", 40),
    array_reduction("+", "uint32_t", "if (V % 3) B -= uint32_t(V);", 17),
    array_reduction("+", "uint64_t", "B += V;", 9),
    section_reduction("uint64_t", 3, 33),
    section_reduction("uint64_t", 0, 12),
)


@dataclass(frozen=True)
class Loop:
    """A loop, and how its iterations are numbered from 0 up to `width`."""

    counter: str
    kind: Integer
    control: str
    position: str
    width: str

    def header(self, declares: bool = True) -> str:
        return f"for ({f'{self.kind} ' if declares else ''}{self.control})"


def index_of(loops: Sequence[Loop]) -> str:
    index = loops[0].position
    for loop in loops[1:]:
        index = f"({index}) * {loop.width} + {loop.position}"
    return index


def hash_of(loops: Sequence[Loop], start: str) -> str:
    for loop in loops:
        start = f"mix({start}, {loop.counter})"
    return start


def directive(*words: str) -> str:
    return f"{DEVICE}#pragma omp {' '.join(filter(None, words))}"


class Nest:
    """One random target region, and the arguments of each of its runs."""

    def __init__(self, name: str, rng: random.Random, iterations: int) -> None:
        self.name, self.rng, self.iterations = name, rng, iterations
        self.parameters: list[str] = []
        self.arguments: list[list[str]] = [[] for _ in range(RUNS)]
        # The product of the widths of all loops so far, in each run.
        self.cells = [1] * RUNS
        self.before: list[str] = []
        self.after: list[str] = []
        self.mapped: list[str] = []
        self.num_loops = 0
        self.observes = self.chance(0.2)
        # Whether the outer loop gives a thread the same iterations every time.
        self.is_static = True
        self.region: list[str] = []
        self.aliases = self.operand(INT, [int(run % 3 == 2) for run in range(RUNS)])

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def operand(self, kind: Integer, values: Sequence[int]) -> str:
        """Returns a constant if all runs agree, or else a new parameter."""
        if len(set(values)) == 1:
            return kind.literal(values[0])
        name = f"P{len(self.parameters)}"
        self.parameters.append(f"{kind} {name}")
        for arguments, value in zip(self.arguments, values):
            arguments.append(kind.literal(value))
        return name

    def draw(self, choices: Sequence[int]) -> list[int]:
        """Returns a value for each run. Often it is the same in all."""
        if self.chance(0.5):
            return [self.rng.choice(choices)] * RUNS
        return self.rng.choices(choices, k=RUNS)

    def count(self, *choices: int) -> str:
        return self.operand(INT, self.draw(choices))

    def trip_counts(self, limits: Sequence[int], is_last: bool) -> list[int]:
        limits = [min(l, self.iterations // c) for l, c in zip(limits, self.cells)]
        if not is_last and self.chance(0.7):
            limits = [min(limit, 130) for limit in limits]
        if self.chance(0.15):
            fitting = [count for count in TRIP_COUNTS if count <= min(limits)]
            return [self.rng.choice(fitting)] * RUNS
        counts = []
        for limit in limits:
            pool = TRIP_COUNTS + LARGE_TRIP_COUNTS * (3 if is_last else 1)
            fitting = [count for count in pool if count <= limit]
            counts.append(0 if self.chance(0.08) else self.rng.choice(fitting))
        return counts

    def new_counter(self, widths: Sequence[int]) -> str:
        self.cells = [cells * max(width, 1) for cells, width in zip(self.cells, widths)]
        self.num_loops += 1
        return f"I{self.num_loops}"

    def plain_loop(self, is_last: bool) -> Loop:
        """The loop that most programs write."""
        kind = self.rng.choice((INT, INT, LONG, Integer(64, False)))
        trips = self.trip_counts([kind.most] * RUNS, is_last)
        name, end = self.new_counter(trips), self.operand(kind, trips)
        control = f"{name} = 0; {name} < {end}; ++{name}"
        return Loop(name, kind, control, f"long({name})", f"long({end})")

    def awkward_loop(self, is_last: bool) -> Loop:
        """No expression overflows, not even the increment after the last iteration."""
        rng, kind = self.rng, self.rng.choice(COUNTERS)
        sign = rng.choice((1, 1, -1))
        steps = self.draw((1, 1, 1, 2, 3, 7, max(kind.most // 300, 1)))
        tests = ["<", "<="] if sign > 0 else [">", ">="]
        test = rng.choice(tests + ["!="] * (set(steps) == {1}))
        trips = self.trip_counts([kind.most // step - 3 for step in steps], is_last)
        starts, ends = [], []
        for step, count in zip(steps, trips):
            span = (count + 1) * step
            lowest, highest = kind.least + step, kind.most - span - step
            low = rng.choice((lowest, highest, 0, 1, -span // 2, 2**31 - span // 2))
            low = max(lowest, min(low, highest))
            starts.append(low if sign > 0 else low + span)
            slack = 0 if test == "!=" else rng.randrange(step)
            distance = count * step - slack - (test in ("<=", ">="))
            ends.append(starts[-1] + sign * distance)
        name = self.new_counter(trips)
        start, end = self.operand(kind, starts), self.operand(kind, ends)
        step_text = self.operand(kind, steps)
        advance = f"{name} {'+' if sign > 0 else '-'}= {step_text}"
        if set(steps) == {1}:
            advance = f"{'++' if sign > 0 else '--'}{name}"
        high, low_text = (name, start) if sign > 0 else (start, name)
        return Loop(
            name,
            kind,
            f"{name} = {start}; {name} {test} {end}; {advance}",
            f"long((uint64_t({high}) - uint64_t({low_text})) / {step_text})",
            self.operand(LONG, trips),
        )

    def loops(self, depth: int, is_last: bool) -> list[Loop]:
        makers = (self.plain_loop, self.awkward_loop)
        return [
            self.rng.choice(makers)(is_last and level == depth - 1)
            for level in range(depth)
        ]

    def triangle(self) -> list[Loop]:
        """Two loops, of which the inner one has a bound that follows the outer."""
        sides = self.trip_counts([math.isqrt(self.iterations // 6)] * RUNS, True)
        side = self.operand(INT, sides)
        row = self.new_counter(sides)
        column = self.new_counter([2 * count + 2 for count in sides])
        start, test = self.rng.choice(
            (
                ("0", f"< {row}"),
                ("0", f"<= {row}"),
                (row, f"< {side}"),
                (f"{row} + 1", f"< {side}"),
                (row, f"< 2 * {row} + 2"),
            )
        )
        controls = (
            f"{row} = 0; {row} < {side}; ++{row}",
            f"{column} = {start}; {column} {test}; ++{column}",
        )
        return [
            Loop(row, INT, controls[0], f"long({row})", f"long({side})"),
            Loop(column, INT, controls[1], f"long({column})", f"(2L * {side} + 2)"),
        ]

    def schedule(self) -> str:
        # libomp's nonmonotonic schedules lose lastprivate values now and then.
        kinds = ("static",) * 3 + ("monotonic: dynamic", "monotonic: guided")
        kind = self.rng.choice(kinds)
        chunk = f", {self.count(1, 1, 2, 5, 32, 1000)}" if self.chance(0.6) else ""
        return f"schedule({kind}{chunk})"

    def threads(self, clause: str) -> str:
        # How many more threads a block can have depends on the kernel's registers.
        large = () if self.observes else (512, 1024)
        return f"{clause}({self.count(1, 5, 32, 33, 64, 96, 128, 200, 256, *large)})"

    def reductions(self, is_combined: bool) -> list[Reduction]:
        count = self.rng.choice((0, 0, 1, 1, 1, 2, 3))
        chosen = self.rng.sample(REDUCTIONS, count)
        if is_combined and self.chance(0.25):
            chosen = self.rng.sample(HISTOGRAMS, self.rng.choice((1, 1, 2)))
        named = [kind.named(f"R{number}") for number, kind in enumerate(chosen)]
        for reduction in named:
            self.before.append(reduction.declaration)
            self.after += [f'O.note("{part}", {part});' for part in reduction.parts]
            self.mapped.append(reduction.item)
        return named

    def result(self, kind: object, name: str, loops: Sequence[Loop]) -> None:
        """Declares a variable whose value is defined only if the loops have run."""
        self.before.append(f"{kind} {name} = 11;")
        ran = " && ".join(f"{loop.width} != 0" for loop in loops)
        self.after.append(f'if ({ran}) O.note("{name}", {name});')
        self.mapped.append(name)

    def observation(self, cell: str, is_static: bool) -> list[str]:
        if not self.observes:
            return []
        seen = "mix(omp_get_num_teams(), omp_get_num_threads())"
        if is_static:
            seen = f"mix({seen}, omp_get_team_num() * 1024L + omp_get_thread_num())"
        valid = (
            "omp_get_team_num() < omp_get_num_teams() && "
            "omp_get_thread_num() < omp_get_num_threads()"
        )
        return [
            f"{DEVICE}Seen[{cell}] = {seen};",
            f"{DEVICE}Out[{cell}] += !({valid});",
        ]

    def work(self, cell: str, reductions: Sequence[Reduction]) -> list[str]:
        """Uses V. `+=` shows an iteration that runs twice, and `In` may be `Out`."""
        options = (
            (0.9, f"Out[{cell}] += V;"),
            (0.6, f"V += In[{cell}];"),
            (0.1, "mixInto(&V, 3);"),
            (0.1, "for (int Steps = V % 5; Steps > 0; --Steps) V = mix(V, Steps);"),
            (0.2, f"if (V % 3 == 0) Out[{cell}] ^= V >> 7;"),
        )
        lines = [text for probability, text in options if self.chance(probability)]
        lines += [reduction.update for reduction in reductions]
        return lines or [options[0][1]]

    def inner_loop(
        self,
        construct: str,
        loops: Sequence[Loop],
        base: str,
        reductions: Sequence[Reduction],
        tile: str,
    ) -> list[str]:
        """A loop in a row. It reads what the row has stored, and changes its V."""
        is_parallel = construct.startswith("parallel")
        rows: list[str] = ["{"]
        clauses = [f"collapse({len(loops)})"] if len(loops) > 1 else []
        clauses += [f"reduction({r.operator}: {r.item})" for r in reductions]
        cell = f"{base} + 1 + {index_of(loops)}"
        body = [f"uint64_t V = {hash_of(loops, 'Start')};"]
        if self.chance(0.4):
            body.append(f"V += Out[{base}];")
        if tile:
            body.append(f"V += {tile}[V % {TILE}];")
        body += self.work(cell, reductions)
        tail = []
        if self.chance(0.7):
            kind = self.rng.choice([r for r in REDUCTIONS if len(r.parts) <= 3])
            partial = kind.named("T")
            rows.append(partial.declaration)
            clauses.append(f"reduction({partial.operator}: {partial.item})")
            body.append(partial.update)
            tail += [f"V = mix(V, int64_t({part}));" for part in partial.parts]
        if construct and "loop" not in construct:
            if self.chance(0.2):
                rows.append("uint64_t Final = 0;")
                clauses.append("lastprivate(Final)")
                body.append("Final = V;")
                ran = " && ".join(f"{loop.width} != 0" for loop in loops)
                tail.append(f"if ({ran}) V += Final;")
            if self.chance(0.15):
                rows.append("long Cursor = Start % 100;")
                clauses.append("linear(Cursor: 3)")
                body += [f"Out[{cell}] += Cursor;", "Cursor += 3;"]
                tail.append("V += Cursor;")
        if is_parallel:
            if self.chance(0.3):
                clauses.append(self.schedule())
            if self.chance(0.2):
                clauses.append(self.threads("num_threads"))
            if self.chance(0.2):
                clauses.append("firstprivate(Start)")
            if "simd" not in construct:
                is_static = not any("monotonic" in clause for clause in clauses)
                body += self.observation(cell, is_static and self.is_static)
        if self.chance(0.15):
            rows.append("if (Start % 4) {")
            tail.append("}")
        if construct:
            rows.append(directive(construct, *clauses))
        rows += [loop.header() for loop in loops]
        return [*rows, "{", *body, "}", *tail, "}"]

    def row(
        self, construct: str, index: str, reductions: Sequence[Reduction]
    ) -> list[str]:
        """The body of an outer loop that has loops inside, and code around them."""
        if construct == "teams distribute":
            kinds = ["parallel for"] * 5 + ["parallel for simd", "simd"]
        elif construct == "teams loop":
            kinds = ["loop", "loop", "parallel for", "simd"]
        else:
            kinds = ["simd"] * 4 + ["loop bind(thread)", "parallel for", ""]
        rows = self.cells
        loops = self.loops(self.rng.choice((1, 1, 1, 2)), True)
        width = " * ".join(loop.width for loop in loops)
        self.cells = [cells + count for cells, count in zip(self.cells, rows)]
        lines = [f"long Base = ({index}) * ({width} + 1);"]
        if len(loops) == 1 and self.chance(0.3):
            name = loops[0].counter
            control = f"{name} = 0; {name} < Length; ++{name}"
            loops = [Loop(name, INT, control, f"long({name})", "long(Length)")]
            lines.append(f"int Length = V % ({width} + 1);")
        if self.chance(0.6):
            lines.append("Out[Base] += V;")
        if construct != "teams loop" and self.chance(0.15):
            self.before.append("int Rows = 0;")
            self.mapped.append("Rows")
            self.after.append('O.note("Rows", Rows);')
            lines += [directive("atomic"), "Rows += 1;"]
        tile = "Tile" if self.chance(0.25) else ""
        if tile:
            lines += [
                f"uint64_t Tile[{TILE}];",
                directive(kinds[0]),
                f"for (int T = 0; T < {TILE}; ++T) Tile[T] = mix(V, T);",
            ]
        inside = reductions if self.chance(0.3) else []
        for number in range(self.rng.choice((1, 1, 2))):
            lines.append(f"{'' if number else 'uint64_t '}Start = V;")
            lines += self.inner_loop(
                self.rng.choice(kinds), loops, "Base", inside, tile
            )
            if self.chance(0.4):
                count = " * ".join(loop.width for loop in loops)
                lines.append(f"V += Out[Base + V % ({count} + 1)];")
        return (
            lines
            + self.work("Base", [] if inside else reductions)
            + ["Out[Base] += V;"]
        )

    def spread_row(self, index: str, reductions: Sequence[Reduction]) -> list[str]:
        """A row whose inner loops are plain enough to be spread over lanes."""
        rows, loop = self.cells, self.plain_loop(True)
        self.cells = [cells + count for cells, count in zip(self.cells, rows)]
        lines = [f"long Base = ({index}) * ({loop.width} + 1);"]
        length = f"V % ({loop.width} + 1)" if self.chance(0.3) else loop.width
        lines.append(f"{loop.kind} Length = {length};")
        name, cell = loop.counter, f"Base + 1 + {loop.counter}"
        for _ in range(self.rng.choice((1, 1, 2))):
            if self.chance(0.5):
                lines.append("Out[Base] += V;")
            kinds = self.rng.sample(LANE_REDUCTIONS, self.rng.choice((0, 1, 1, 2)))
            partials = [kind.named(f"T{number}") for number, kind in enumerate(kinds)]
            stores = not partials or self.chance(0.5)
            lines += [
                "{",
                "uint64_t Start = V;",
                *(partial.declaration for partial in partials),
                directive(
                    self.rng.choice(("simd", "simd", "loop bind(thread)")),
                    *(f"reduction({p.operator}: {p.item})" for p in partials),
                ),
                f"for ({loop.kind} {name} = 0; {name} < Length; ++{name})",
                "{",
                f"uint64_t V = mix(Start, {name}) + In[{cell}];",
                *[f"Out[{cell}] += V;"] * stores,
                *(partial.update for partial in partials),
                "}",
                *(f"V = mix(V, int64_t({partial.item}));" for partial in partials),
                "}",
            ]
            if self.chance(0.5):
                lines.append("V += Out[Base + V % (Length + 1)];")
        return [*lines, "Out[Base] += V;", *(r.update for r in reductions)]

    def private_variables(self, clauses: list[str], has_simd: bool) -> list[str]:
        lines = []
        if self.chance(0.25):
            self.before.append("uint64_t Scratch[3] = {4, 5, 6};")
            clauses.append("private(Scratch)")
            lines += ["for (int S = 0; S < 3; ++S) Scratch[S] = V >> S;"]
            lines += ["V += Scratch[V % 3];"]
        if self.chance(0.3):
            self.before.append("Tally Given = {8, 9, 10}; int Table[4] = {1, 3, 5, 8};")
            clauses.append("firstprivate(Given, Table)")
            lines.append("V += Given.Most + Table[V % 4];")
        if not has_simd and self.chance(0.1):
            # Each thread's copy grows, so a shared one would break the equality.
            self.before.append("long Once = 1, Twice = 2;")
            clauses.append("firstprivate(Once, Twice)")
            lines.append("Once += 1, Twice += 2, V += Twice - 2 * Once;")
        return lines

    def generate(self) -> None:
        rng = self.rng
        construct, has_rows = rng.choices(
            (
                ("teams distribute parallel for", False),
                ("teams distribute parallel for simd", False),
                ("teams distribute parallel for", True),
                ("teams distribute", True),
                ("teams distribute", False),
                ("teams distribute simd", False),
                ("teams loop", False),
                ("teams loop", True),
                ("parallel for", False),
                ("parallel for simd", False),
            ),
            weights=(28, 8, 20, 26, 2, 2, 5, 7, 6, 2),
        )[0]
        words = construct.split()
        # OpenMP allows no routine in these.
        self.observes &= "loop" not in words and "simd" not in words
        is_spread = has_rows and self.chance(0.25 if len(words) == 2 else 0.6)
        is_triangle = self.chance(0.12)
        depth = rng.choice((1, 1, 1, 2, 2, 3))
        loops = self.triangle() if is_triangle else self.loops(depth, not has_rows)
        index = index_of(loops)

        of_teams, clauses = [], []
        if "teams" in words and self.chance(0.3):
            of_teams.append(f"num_teams({self.count(1, 2, 7, 132, 1000, 5000)})")
        if "teams" in words and self.chance(0.3):
            of_teams.append(self.threads("thread_limit"))
        if len(loops) > 1:
            clauses.append(f"collapse({len(loops)})")
        if "parallel" in words and not is_spread and self.chance(0.2):
            clauses.append(self.threads("num_threads"))
        if "for" in words and not is_triangle and self.chance(0.3):
            clauses.append(self.schedule())
        # With num_threads, the teams' chunks may have either of two sizes.
        self.is_static = not any(
            "monotonic" in clause or "num_threads" in clause for clause in clauses
        )

        body = [f"uint64_t V = {hash_of(loops, '1')};"]
        if "distribute" in words and not is_triangle and self.chance(0.25):
            chunk = self.count(1, 3, 32, 128, 1000) if self.chance(0.8) else ""
            clauses.append(f"dist_schedule(static{chunk and ', '}{chunk})")
            if chunk and self.observes:
                owner = f"({index}) / {chunk} % omp_get_num_teams()"
                body.append(f"{DEVICE}V += omp_get_team_num() != {owner};")

        reductions = self.reductions("teams" in words and "parallel" in words)
        shared = [f"reduction({r.operator}: {r.item})" for r in reductions]
        private: list[str] = []
        body += self.private_variables(private, "simd" in words)
        if is_spread:
            body += self.spread_row(index, reductions)
        elif has_rows:
            body += self.row(construct, index, reductions)
        else:
            body += self.work(index, reductions)
            body += self.observation(index, self.is_static)

        declares = True
        if not is_triangle and "loop" not in words and self.chance(0.25):
            self.result("uint64_t", "Last", loops)
            clauses.append("lastprivate(Last)")
            body.append("Last = V;")
        if not is_triangle and "loop" not in words and self.chance(0.12):
            declares = False
            for loop in loops:
                self.result(loop.kind, loop.counter, loops)
                clauses.append(f"lastprivate({loop.counter})")
        if "teams" not in words and not is_triangle and self.chance(0.5):
            self.result("long", "Cursor", loops)
            clauses.append("linear(Cursor: 2)")
            body += [f"Out[{index}] += Cursor;", "Cursor += 2;"]

        maps = f"map(tofrom: {', '.join(self.mapped)})" if self.mapped else ""
        if "teams" in words and "loop" not in words and self.chance(0.2):
            # `distribute` alone has no reduction clause, but its teams' results count.
            self.region = [
                directive("target", maps),
                directive("teams", *of_teams, *shared),
                directive(*words[1:], *clauses, *private, *shared * (len(words) > 2)),
            ]
        else:
            everything = (*of_teams, *clauses, *private, *shared, maps)
            self.region = [directive("target", construct, *everything)]
        self.region += [loop.header(declares) for loop in loops]
        self.region += ["{", *body, "}"]

    def function(self, on_device: bool) -> list[str]:
        lines = [
            f"static void {self.name}{'OnDevice' if on_device else 'OnHost'}"
            f"({', '.join(['Outcome &O', *self.parameters])}) {{",
            f"uint64_t *Out = O.Out, *In = {self.aliases} ? O.Out : O.In, *Seen = O.Seen;",
            *self.before,
            directive("target data map(Out[:O.Size], Seen[:O.Size])"),
            directive("target data map(to: In[:O.Size])"),
            "{",
            *self.region,
            "}",
            *self.after,
            "}",
        ]
        return [
            line.removeprefix(DEVICE)
            for line in lines
            if on_device or not line.startswith(DEVICE)
        ]

    def text(self) -> list[str]:
        self.generate()
        versions = f"{self.name}OnDevice, {self.name}OnHost"
        runs = [
            f'compare("{self.name}, run {run}", {versions}, '
            f"{', '.join([str(self.cells[run] + 8), *self.arguments[run]])});"
            for run in range(RUNS)
        ]
        check = [f"DEFINE_CHECK({self.name}) {{", *runs, "}"]
        return [*self.function(True), *self.function(False), *check]


def huge_nest(name: str, rng: random.Random) -> list[str]:
    """Billions of iterations. The host would take too long, so formulas stand in."""
    extra = rng.randrange(1000)
    shapes: Sequence[Sequence[tuple[Integer, int]]] = (
        [(INT, 2**31 - 1 - extra)],
        [(Integer(32, False), 3 * 2**30 + extra)],
        [(LONG, 2**32 + extra)],
        [(INT, 70_001 + extra), (INT, 65_537)],
        [(INT, 1500), (Integer(16, False), 2003), (INT, 1500 + extra)],
    )
    shape = rng.choice(shapes)
    total = math.prod(count for _, count in shape)
    weighted = sum(
        (level + 1) * (count - 1) * total // 2 for level, (_, count) in enumerate(shape)
    )
    terms = " + ".join(
        f"{level + 1} * uint64_t(I{level})" for level in range(len(shape))
    )
    return [
        f"DEFINE_CHECK({name}) {{",
        "uint64_t Count = 0, Sum = 0;",
        *(
            f"volatile {kind} Given{level} = {count}; {kind} End{level} = Given{level};"
            for level, (kind, count) in enumerate(shape)
        ),
        "#pragma omp target teams distribute parallel for reduction(+: Count, Sum) "
        f"collapse({len(shape)})",
        *(
            f"for ({kind} I{level} = 0; I{level} < End{level}; ++I{level})"
            for level, (kind, _) in enumerate(shape)
        ),
        f"++Count, Sum += {terms};",
        f"VERIFY_EQ(Count, {total}u);",
        f"VERIFY_EQ(Sum, {weighted % 2**64}u);",
        "}",
    ]


def indent(lines: Sequence[str]) -> str:
    depth, result = 0, []
    for line in lines:
        depth -= line == "}"
        result.append(line if line.startswith("#") else "  " * depth + line)
        depth += line.endswith("{")
    return "\n".join(result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--nests", type=int, required=True)
    parser.add_argument("--huge", type=int, default=0, help="further, for a GPU only")
    parser.add_argument("--small", action="store_true", help="for the CPU device")
    options = parser.parse_args()
    iterations = 1500 if options.small else MOST_ITERATIONS
    print('#include "LoopNests.h"')
    for number in range(options.nests + options.huge):
        name, rng = f"nest{number}", random.Random(f"{options.seed}/{number}")
        is_huge = number >= options.nests
        print(
            "\n"
            + indent(
                huge_nest(name, rng) if is_huge else Nest(name, rng, iterations).text()
            )
        )


if __name__ == "__main__":
    main()
