package rdmabench.agent.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import rdmabench.os.RunException;
import rdmabench.spec.InvalidSpecException;
import rdmabench.spec.TestSpec;

/** For {@code scripts/fuzz}: a command is refused with a message, or asks for no more than the limits allow. */
public final class CommandFuzzer {
    private CommandFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        try {
            if (Protocol.read(new String(input, StandardCharsets.UTF_8), Protocol.Request.class)
                            .command()
                    instanceof Command.Open open) {
                Limits.check(open.plan());
                open.plan()
                        .toSpec(
                                open.attachment().path(),
                                open.processors(),
                                TestSpec.DEFAULT_TIMEOUT,
                                Limits.QUEUE_DEPTH);
                open.attachment().terms();
                assertThat(open.plan().memoryBytes()).isPositive();
            }
        } catch (RunException | InvalidSpecException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }
}
