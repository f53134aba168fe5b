package rdmabench.model;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Everything about one run.
 *
 * @param schemaVersion rises only with a change that an older reader would misread
 * @param summary the verdict's reason in one line, without the verdict's own word
 * @param coverage empty if the run did not count ports
 * @param checks each rule that was applied, passed or not; they are the cases of a JUnit report
 * @param links one for each pair of ports that was measured; a pair that was measured again appears again
 * @param events in order of time
 * @param comparisons the figures of {@code compare}; empty for other commands
 */
public record RunDocument(
        int schemaVersion,
        Kind kind,
        Verdict verdict,
        String summary,
        Invocation run,
        Optional<Coverage> coverage,
        List<Finding> findings,
        List<Check> checks,
        List<LinkResult> links,
        List<HostResult> hosts,
        List<RunEvent> events,
        List<ComparedFigure> comparisons) {
    public static final int SCHEMA_VERSION = 1;

    /** The command that made the run. {@code PERFTEST} is any of perftest's commands, ours or the C ones. */
    public enum Kind {
        CHECK,
        SOAK,
        FABRIC,
        DOCTOR,
        COMPARE,
        PERFTEST;

        public static Kind ofCommand(String name) {
            return Stream.of(values())
                    .filter(kind -> kind.name().equalsIgnoreCase(name))
                    .findFirst()
                    .orElse(PERFTEST);
        }
    }

    public RunDocument {
        findings = findings.stream()
                .sorted(Comparator.comparing(Finding::severity))
                .toList();
    }

    public RunDocument withLinks(List<LinkResult> others) {
        return new RunDocument(
                schemaVersion,
                kind,
                verdict,
                summary,
                run,
                coverage,
                findings,
                checks,
                List.copyOf(others),
                hosts,
                events,
                comparisons);
    }

    /** The command's first word sets the run's {@link Kind}. */
    public static Builder builder(String version, List<String> command) {
        return new Builder(version, command);
    }

    /** Gathers a run as it goes. Any thread may add to it, or build what there is so far. */
    public static final class Builder {
        private final Instant started = Instant.now();
        private final String version;
        private final List<String> command;
        private final List<Finding> findings = new ArrayList<>();
        private final List<Check> checks = new ArrayList<>();
        private final List<LinkResult> links = new ArrayList<>();
        private final Map<String, HostResult> hosts = new LinkedHashMap<>();
        private final List<RunEvent> events = new ArrayList<>();
        private List<ComparedFigure> comparisons = List.of();
        private Optional<Coverage> coverage = Optional.empty();
        private Predicate<Hint.Option> options = _ -> false;

        private Builder(String version, List<String> command) {
            this.version = version;
            this.command = List.copyOf(command);
        }

        /** The options that the running command has. Remedies suggest only these. */
        public synchronized Builder offering(Predicate<Hint.Option> available) {
            options = available;
            return this;
        }

        public synchronized void findings(Collection<Finding> more) {
            more.forEach(finding -> findings.add(finding.forCommandWith(options)));
        }

        public synchronized void coverage(Coverage ports) {
            coverage = Optional.of(ports);
        }

        public synchronized void comparisons(List<ComparedFigure> figures) {
            comparisons = List.copyOf(figures);
        }

        public synchronized void check(Check check) {
            checks.add(check);
        }

        public synchronized void link(LinkResult link) {
            links.add(link);
        }

        /** Replaces what was known of a host of the same name. */
        public synchronized void host(HostResult host) {
            hosts.put(host.name(), host);
        }

        public synchronized void event(RunEvent event) {
            events.add(event);
        }

        /** The run so far. It was interrupted if a signal ended it early. */
        public synchronized RunDocument build(Verdict verdict, String summary, boolean interrupted) {
            double seconds = Duration.between(started, Instant.now()).toMillis() / 1e3;
            return new RunDocument(
                    SCHEMA_VERSION,
                    Kind.ofCommand(command.isEmpty() ? "" : command.getFirst()),
                    verdict,
                    summary,
                    new Invocation(version, command, Optional.of(started), OptionalDouble.of(seconds), interrupted),
                    coverage,
                    findings,
                    List.copyOf(checks),
                    List.copyOf(links),
                    List.copyOf(hosts.values()),
                    events.stream().sorted(Comparator.comparing(RunEvent::time)).toList(),
                    comparisons);
        }
    }
}
