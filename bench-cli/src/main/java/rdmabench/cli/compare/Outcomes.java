package rdmabench.cli.compare;

import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import rdmabench.cli.report.ComparisonTable;
import rdmabench.model.ComparedFigure;
import rdmabench.model.Finding;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;

/** The verdict of a comparison, and its reason. */
record Outcomes(List<RunDocument> baselines, RunDocument latest, List<ComparedFigure> figures) {
    long count(ComparedFigure.Outcome outcome) {
        return figures.stream().filter(figure -> figure.outcome() == outcome).count();
    }

    long compared() {
        return figures.stream()
                .filter(figure ->
                        figure.baseline().isPresent() && figure.latest().isPresent())
                .count();
    }

    Verdict verdict() {
        if (hasNewFault()) {
            return Verdict.FAIL;
        }
        if (compared() == 0) {
            return Verdict.ERROR;
        }
        if (figures.stream().anyMatch(figure -> figure.outcome().fails())) {
            return Verdict.FAIL;
        }
        return latest.verdict() == Verdict.ERROR ? Verdict.ERROR : Verdict.PASS;
    }

    /** A fault that a baseline had too is accepted. Hosts can be renamed, so faults are counted by their codes. */
    private boolean hasNewFault() {
        Map<String, Long> now = faults(latest);
        return latest.verdict() == Verdict.FAIL
                && baselines.stream()
                        .filter(base -> base.verdict() == Verdict.FAIL)
                        .map(Outcomes::faults)
                        .noneMatch(before -> now.entrySet().stream()
                                .allMatch(fault -> fault.getValue() <= before.getOrDefault(fault.getKey(), 0L)));
    }

    private static Map<String, Long> faults(RunDocument run) {
        return run.findings().stream()
                .filter(Finding::fails)
                .collect(Collectors.groupingBy(Finding::code, Collectors.counting()));
    }

    String summary() {
        StringJoiner text = new StringJoiner("; ");
        if (hasNewFault()) {
            text.add("the new run failed");
        } else if (latest.verdict() == Verdict.ERROR) {
            text.add("the new run did not finish");
        }
        if (compared() == 0) {
            return text.add("the runs have nothing in common: the baseline has " + contents(ComparedFigure::baseline)
                            + ", and the new run has " + contents(ComparedFigure::latest))
                    .toString();
        }
        long missing = count(ComparedFigure.Outcome.MISSING);
        if (missing > 0) {
            text.add("the new run lacks " + missing + " of the baseline's figures");
        }
        long noisy = count(ComparedFigure.Outcome.WITHIN_NOISE);
        text.add(count(ComparedFigure.Outcome.REGRESSION) + " of " + compared() + " figures regressed");
        if (noisy > 0) {
            text.add(noisy + " worse but within the noise");
        }
        return text.toString();
    }

    private String contents(Function<ComparedFigure, OptionalDouble> side) {
        List<ComparedFigure> all = figures.stream()
                .filter(figure -> side.apply(figure).isPresent())
                .toList();
        return all.isEmpty()
                ? "no measurement"
                : ComparisonTable.name(all.getFirst()) + (all.size() > 1 ? " and " + (all.size() - 1) + " more" : "");
    }
}
