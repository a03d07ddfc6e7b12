"""Prints figures as Markdown tables and as bars, and keeps the targets that were missed."""

BAR_COLUMNS = 50


class Report:
    def __init__(self) -> None:
        self.missed: list[str] = []

    def table(self, title: str, *headings: str) -> None:
        print(f"\n## {title}\n")
        self.row(*headings)
        print("|---" * len(headings) + "|")

    def row(self, *cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    def judged(self, figure: str, is_met: bool, what: str) -> str:
        """The figure, marked if it misses its target."""
        if not is_met:
            self.missed.append(f"{what}: {figure}")
        return figure if is_met else f"{figure} **missed**"

    def chart(self, rates: dict[str, dict[str, float]]) -> None:
        """A group of bars for each workload, on a scale of its own."""
        print("\n```text")
        for workload, engines in rates.items():
            print(workload)
            for engine, rate in engines.items():
                eighths = round(8 * BAR_COLUMNS * rate / max(engines.values()))
                bar = "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[max(eighths, 1) % 8].strip()
                print(f"  {engine:<9}{bar} {millions(rate)}")
        print("```")

    def close(self) -> None:
        print(f"\nTargets missed: {len(self.missed)}")
        for missed in self.missed:
            print(f"- {missed}")


def digits(value: float) -> str:
    """Three digits, or all those before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def millions(rate: float) -> str:
    return f"{digits(rate / 1e6)} M"


def times(ratio: float) -> str:
    return f"{digits(ratio)} ×"
