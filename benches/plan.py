"""Checks the plan's choice of a form against forced ones, or fits its costs again.

`check` fails if a planned search takes over 1.3 times as long as the best forced one. `fit` tries
higher and lower values of each cost in turn, and prints those to put in the core's settings.rs.
"""

import math
import os
import re
import signal
import sys
from pathlib import Path

import basketry as bk
import workloads
from harness import arguments, geometric_mean, print_header, print_row, timed
from workloads import Workload

SETTINGS = Path(__file__).resolve().parents[1] / "rust/core/src/search/settings.rs"
TABLES = ["rows", "tree", "bitmaps"]
FORMS = [*(f"first {form}" for form in TABLES), *TABLES, "transposed"]
MOST_BASKETS_TRANSPOSED = 5000
TOLERANCE = 1.3
# A cost changes only if that gains more than this, which is about the noise.
LEAST_GAIN = 0.015


def give_up(*_: object) -> None:
    raise TimeoutError


def seconds(workload: Workload, baskets: bk.Baskets, most: float = 60, **settings: str) -> float:
    """The time of a search under these environment variables: infinite if it is over `most`."""
    os.environ.update({"BASKETRY_FORM": "", "BASKETRY_COSTS": ""} | settings)
    signal.setitimer(signal.ITIMER_REAL, most)
    try:
        taken, table = timed(lambda: workload.run(baskets))
    except (TimeoutError, MemoryError):
        return math.inf
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    found = (table.height, table["count"].sum())
    assert found == (workload.expected or found), f"wrong result for {workload} with {settings}"
    return taken


def check(chosen: list[tuple[Workload, bk.Baskets]], repeats: int) -> float:
    """Print how each planned search compares to the best forced one, and return the worst ratio."""
    columns = ["data", "task", "min_count", "planned, ms", "best forced", "ms", "ratio"]
    print_header("The plan against forced forms", columns)
    worst = 0.0
    for workload, baskets in chosen:
        planned = seconds(workload, baskets)
        forms = FORMS if len(baskets) <= MOST_BASKETS_TRANSPOSED else FORMS[:-1]
        times = dict.fromkeys(forms, 0.0)
        for turn in range(repeats):
            for form, best in times.items():
                if best < 1.2 * planned:
                    taken = seconds(workload, baskets, 1.5 * planned, BASKETRY_FORM=form)
                    times[form] = min(best, taken) if turn else taken
            planned = min(planned, seconds(workload, baskets))
        form = min(times, key=times.__getitem__)
        worst = max(worst, planned / times[form])
        forced = (form, 1e3 * times[form], planned / times[form])
        label = (workload.data, workload.task, workload.min_count, 1e3 * planned)
        print_row(*label, *(forced if times[form] < math.inf else ["all far slower", None, None]))
    return worst


def fit(chosen: list[tuple[Workload, bk.Baskets]], repeats: int, names: list[str] | None) -> None:
    """Move each cost by a factor of 2 if that makes the searches faster by geometric mean."""
    declared = re.findall(r"^    (\w+) = ([\d.]+);$", SETTINGS.read_text(), re.MULTILINE)
    costs = {name: float(value) for name, value in declared}

    def best_times(workload: Workload, baskets: bk.Baskets, trials: list[str]) -> list[float]:
        rounds = [
            [seconds(workload, baskets, BASKETRY_COSTS=trial) for trial in trials]
            for _ in range(repeats)
        ]
        return [min(times) for times in zip(*rounds, strict=True)]

    print_header("Time with other costs", ["cost", "was", "halved", "doubled", "fitted"])
    for name in names or costs:
        values = [costs[name] * factor for factor in (1, 0.5, 2)]
        trials = [
            ",".join(f"{cost}={number}" for cost, number in (costs | {name: value}).items())
            for value in values
        ]
        times = [best_times(workload, baskets, trials) for workload, baskets in chosen]
        means = [geometric_mean(column) for column in zip(*times, strict=True)]
        if min(means) < (1 - LEAST_GAIN) * means[0]:
            costs[name] = values[means.index(min(means))]
        changes = (f"{mean / means[0] - 1:+.1%}" for mean in means[1:])
        print_row(name, f"{values[0]:g}", *changes, f"{costs[name]:g}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("action", choices=["check", "fit"])
    parser.add_argument("--suites", nargs="+", choices=workloads.SUITES, default=["public"])
    parser.add_argument("--only", nargs="+", metavar="NAME", help="only these data sets or tasks")
    parser.add_argument("--costs", nargs="+", metavar="NAME", help="fit only these")
    args = parser.parse_args()
    signal.signal(signal.SIGALRM, give_up)
    chosen = [workload for name in args.suites for workload in workloads.suite(name, args.data)]
    chosen = [it for it in chosen if not args.only or {it.data, it.task} & set(args.only)]
    names = dict.fromkeys(workload.data for workload in chosen)
    baskets = {name: bk.Baskets(workloads.load(args.data, name)) for name in names}
    ready = [(workload, baskets[workload.data]) for workload in chosen]
    if args.action == "fit":
        fit(ready, args.repeats, args.costs)
    elif (worst := check(ready, args.repeats)) > TOLERANCE:
        sys.exit(f"A planned search took {worst:.2f} times as long as a forced one.")


if __name__ == "__main__":
    main()
