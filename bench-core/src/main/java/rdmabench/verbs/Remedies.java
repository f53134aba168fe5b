package rdmabench.verbs;

import java.util.Set;
import rdmabench.bindings.libc.libc_h;
import rdmabench.os.NativeCallException;
import rdmabench.os.RunException;

/** The likely cause of a failed verb, by its error number. */
final class Remedies {
    private static final String LOCKED_MEMORY = "the locked-memory limit is probably too low; see `ulimit -l`";

    private Remedies() {}

    /** Calls a verb that makes a queue or a domain. */
    static long create(Verb verb, long... arguments) {
        try {
            return verb.call(arguments);
        } catch (NativeCallException e) {
            throw forCreation(e);
        }
    }

    static NativeCallException forCreation(NativeCallException e) {
        if (e.errno() == libc_h.ENOMEM()) {
            return RunException.suspecting(
                    RunException.Suspect.LOCKED_MEMORY, e.because(LOCKED_MEMORY + ", or use fewer or smaller queues"));
        }
        return e.because(
                e.errno() == libc_h.EOPNOTSUPP()
                        ? "the device does not support this kind of queue"
                        : "the device probably refuses the depth, the inline size or the transport");
    }

    static NativeCallException forRegistration(NativeCallException e, long bytes, Set<Access> access) {
        if (e.errno() == libc_h.ENOMEM() || e.errno() == libc_h.EPERM()) {
            return RunException.suspecting(
                    RunException.Suspect.LOCKED_MEMORY,
                    e.because("cannot pin " + bytes + " bytes, so " + LOCKED_MEMORY));
        }
        return e.because(
                access.contains(Access.ON_DEMAND)
                        ? "the device probably does not support on-demand paging"
                        : "the device cannot pin these " + bytes + " bytes, or refuses the access that the test needs");
    }

    static NativeCallException forTransition(NativeCallException e, String state) {
        boolean unreachable = e.errno() == libc_h.ETIMEDOUT()
                || e.errno() == libc_h.ENETUNREACH()
                || e.errno() == libc_h.EHOSTUNREACH();
        String step = "cannot move the queue pair to " + state;
        return unreachable
                ? RunException.suspecting(
                        RunException.Suspect.UNREACHABLE_PEER,
                        e.because(step + ", as the local GID has no route to the peer's"))
                : e.because(step + "; check the GID index, the P_Key index and that both ends use the same link layer");
    }
}
