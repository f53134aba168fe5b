package rdmabench.cli.compare;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;
import rdmabench.model.Measurement;
import rdmabench.spec.Metric;

/** How much worse each kind of figure may be: a picocli mixin. */
final class Tolerances {
    private static final double LINK_PERCENT = 5;
    private static final double LATENCY_PERCENT = 20;
    private static final double CPU_PERCENT = 50;

    /** Where a run records no limit, messages this small or this frequent count as limited by the CPU. */
    private static final int SMALL_BYTES = 4096;

    private static final double FREQUENT_PER_SECOND = 1e6;

    /** Reads {@code 5}, {@code 2.5} or {@code 5%}. */
    static final class Percent implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            if (!text.matches("\\d{1,2}(\\.\\d+)?%?")) {
                throw new TypeConversionException(text + " is not a percentage under 100, such as 5 or 2.5");
            }
            return Double.valueOf(text.replace("%", ""));
        }
    }

    @Option(
            names = "--tolerance",
            paramLabel = "PERCENT",
            converter = Percent.class,
            description =
                    "How much worse a bandwidth may be (default: 5). It also sets the default of the next two options.")
    private @Nullable Double any;

    @Option(
            names = "--latency-tolerance",
            paramLabel = "PERCENT",
            converter = Percent.class,
            description = "How much higher a median latency may be (default: 20).")
    private @Nullable Double latency;

    @Option(
            names = "--cpu-tolerance",
            paramLabel = "PERCENT",
            converter = Percent.class,
            description = "How much lower a CPU-limited rate may be, such as that of small messages (default: 50).")
    private @Nullable Double cpu;

    /** {@code software} is whether the CPU does the adapter's work, as with Soft-RoCE. */
    double percentFor(Match match, boolean software) {
        if (match.test().metric() == Metric.LATENCY) {
            return chosen(latency, software ? CPU_PERCENT : LATENCY_PERCENT);
        }
        // Only the baseline's rate may be used to guess the limit, because a regression changes the new one.
        boolean newRunSaysCpu = match.latest().stream()
                .allMatch(sample -> sample.measurement().limit().equals(Optional.of(Measurement.Limit.HOST_CPU)));
        return software
                        || newRunSaysCpu
                        || match.baselines().stream().flatMap(List::stream).allMatch(Tolerances::isLimitedByCpu)
                ? chosen(cpu, CPU_PERCENT)
                : chosen(null, LINK_PERCENT);
    }

    private double chosen(@Nullable Double specific, double usual) {
        return specific != null ? specific : any != null ? any : usual;
    }

    private static boolean isLimitedByCpu(Sample sample) {
        Measurement measurement = sample.measurement();
        return measurement
                .limit()
                .map(limit -> limit == Measurement.Limit.HOST_CPU)
                .orElseGet(() -> measurement.operation() == Measurement.Verb.TCP
                        || measurement.purpose() == Measurement.Purpose.VERIFIED
                        || measurement.sizeBytes() < SMALL_BYTES
                        || measurement.bandwidth().orElseThrow().messagesPerSecond() > FREQUENT_PER_SECOND);
    }
}
