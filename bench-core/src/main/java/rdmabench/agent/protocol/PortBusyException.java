package rdmabench.agent.protocol;

import rdmabench.os.RunException;

/** Another coordinator is using the port. */
public final class PortBusyException extends RunException {
    public PortBusyException(String port) {
        super(port + " is busy: another client is measuring it; try again later");
    }
}
