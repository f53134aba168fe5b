package rdmabench.agent.client;

import rdmabench.agent.protocol.AgentException;
import rdmabench.model.TestFailure;
import rdmabench.os.RunException;

/** A test that failed because of a port or the link. */
public final class TrialException extends RunException {
    private final TestFailure failure;

    TrialException(TestFailure.Stage stage, Link link, Link.End end, AgentException cause) {
        super(String.valueOf(cause.getMessage()), cause);
        TestFailure.Cause known = switch (cause.kind()) {
            case NO_MEMORY -> TestFailure.Cause.NO_MEMORY;
            case UNSUPPORTED -> TestFailure.Cause.UNSUPPORTED;
            case CORRUPT_DATA -> TestFailure.Cause.CORRUPT_DATA;
            default -> TestFailure.Cause.OTHER;
        };
        failure = new TestFailure(
                stage,
                known,
                new TestFailure.Connection(
                        link.a().info(),
                        link.b().info(),
                        link.a().ipAddress(),
                        link.b().ipAddress(),
                        link.throughCm(),
                        link.mtuBytes()),
                end.info(),
                cause.reason());
    }

    public TestFailure failure() {
        return failure;
    }
}
