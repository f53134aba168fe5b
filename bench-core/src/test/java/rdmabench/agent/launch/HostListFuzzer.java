package rdmabench.agent.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import rdmabench.spec.InvalidSpecException;

/** For {@code scripts/fuzz}: a list is refused with a message, or holds only names that are safe on a command line. */
public final class HostListFuzzer {
    private HostListFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        try {
            assertThat(new HostList()
                            .add(new String(input, StandardCharsets.UTF_8))
                            .hosts())
                    .hasSizeLessThanOrEqualTo(HostList.MAX_HOSTS)
                    .noneMatch(host -> host.name().startsWith("-"));
        } catch (InvalidSpecException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }
}
