package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import rdmabench.os.RunException;
import rdmabench.spec.InvalidSpecException;

/** For {@code scripts/fuzz}: a command line gives a valid test, or is refused with a message. */
public final class OptionsFuzzer {
    private OptionsFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String line = new String(input, StandardCharsets.UTF_8);
        List<String> words = List.of(line.split("\\s+"));
        try {
            Arguments arguments = Arguments.parse(Tool.values()[words.size() % Tool.values().length], words);
            // That option would have the fuzzer open any file.
            if (!arguments.has(Flag.PAYLOAD_FILE) && !line.contains("\0")) {
                MinimumRates.read(arguments, SessionOptions.read(arguments).unit());
            }
        } catch (InvalidSpecException | RunException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }
}
