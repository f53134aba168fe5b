package rdmabench.cli.check;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a time such as {@code 200ms}, {@code 90s}, {@code 1h30m} or {@code 2d}. A bare number is in seconds. */
public final class Durations implements picocli.CommandLine.ITypeConverter<Duration> {
    private static final Pattern PART = Pattern.compile("\\G(\\d{1,9}(?:\\.\\d{1,9})?)(ms|s|m|h|d|$)");
    private static final Map<String, Long> UNIT_MILLIS =
            Map.of("ms", 1L, "", 1000L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
    private static final Duration LONGEST = Duration.ofDays(365);

    @Override
    public Duration convert(String text) {
        Matcher part = PART.matcher(text);
        double millis = 0;
        int end = 0;
        while (part.find() && (end == 0 || !part.group(2).isEmpty())) {
            millis += Double.parseDouble(part.group(1)) * requireNonNull(UNIT_MILLIS.get(part.group(2)));
            end = part.end();
        }
        if (end == 0 || end < text.length() || millis > LONGEST.toMillis()) {
            throw new picocli.CommandLine.TypeConversionException(
                    "'" + text + "' is not a time of under a year, such as 200ms, 90s, 10m or 8h");
        }
        return Duration.ofMillis(Math.round(millis));
    }
}
