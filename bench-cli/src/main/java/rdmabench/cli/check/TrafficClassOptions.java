package rdmabench.cli.check;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import rdmabench.model.TrafficClass;

/** The options that put the traffic in the class that production uses. */
public final class TrafficClassOptions {
    @Option(names = "--tclass", paramLabel = "N", description = "Traffic class: DSCP times 4, plus the ECN bits.")
    private @Nullable Integer trafficClass;

    @Option(names = "--sl", paramLabel = "N", description = "Service level.")
    private @Nullable Integer serviceLevel;

    @Option(
            names = "--gid-index",
            paramLabel = "N",
            description = "GID index at both ends (default: matched by address).")
    private @Nullable Integer gidIndex;

    @Option(
            names = "--pkey",
            paramLabel = "HEX",
            description = "Partition key, such as 0x8001; each end looks up its index.")
    private @Nullable String partitionKey;

    public TrafficClass toSpec() {
        require(
                partitionKey == null || partitionKey.matches("(0[xX])?\\p{XDigit}{1,4}"),
                "--pkey takes up to four hexadecimal digits, such as 0x8001");
        return new TrafficClass(
                optional(trafficClass),
                optional(serviceLevel),
                optional(gidIndex),
                optional(partitionKey == null ? null : Integer.valueOf(partitionKey.replaceFirst("0[xX]", ""), 16)));
    }

    private static OptionalInt optional(@Nullable Integer value) {
        return value == null ? OptionalInt.empty() : OptionalInt.of(value);
    }
}
