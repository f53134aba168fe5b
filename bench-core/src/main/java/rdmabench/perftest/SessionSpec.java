package rdmabench.perftest;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.Optional;
import java.util.OptionalInt;
import rdmabench.ethernet.EthernetSpec;
import rdmabench.spec.PortSpec;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;
import rdmabench.spec.Workload;
import rdmabench.verbs.Mtu;

/**
 * One perftest command.
 *
 * @param mtuBytes a cap on the path MTU
 * @param sizeIsDefault whether a datagram test may lower the size to the MTU
 * @param reversed whether the server is the end that sends
 * @param sendsUnmeasuredFirst whether one queue's worth of messages goes before each run
 */
public record SessionSpec(
        TestSpec test,
        PortSpec port,
        ControlSpec control,
        OptionalInt mtuBytes,
        boolean sizeIsDefault,
        boolean reversed,
        boolean sendsUnmeasuredFirst,
        RateUnit unit,
        boolean reportsPerPort,
        Optional<EthernetSpec> ethernet) {
    public SessionSpec {
        Workload workload = test.workload();
        boolean multicast = test.path().multicastGroup().isPresent();
        require(mtuBytes.isEmpty() || Mtu.isValid(mtuBytes.getAsInt()), "--mtu must be 256, 512, 1024, 2048 or 4096");
        if (control.method() == ControlSpec.Method.CM) {
            require(
                    workload.transport() == Transport.RC || workload.transport() == Transport.UD,
                    "--rdma_cm connects only RC and UD");
            require(!multicast && !port.dualPort(), "--rdma_cm cannot be used with --mcg or --dualport");
            require(!test.pacing().demandsHardwareLimiter(), "--rdma_cm cannot be used with --rate_limit_type=HW");
        }
        if (ethernet.isPresent()) {
            ethernet.get().requireFits(test);
        } else if (control.method() == ControlSpec.Method.NONE) {
            require(
                    multicast && !control.isClient() && !reversed && workload.length() instanceof RunLength.Endless,
                    "--connectionless is for a server with --mcg and --run_infinitely");
        }
        require(!reportsPerPort || port.dualPort(), "--report-per-port needs --dualport");
    }

    public Role role() {
        if (ethernet.isPresent()) {
            return ethernet.get().role();
        }
        return control.isClient() != reversed ? Role.INITIATOR : Role.RESPONDER;
    }

    /** The test as it runs at this MTU. */
    TestSpec testAt(int pathMtuBytes) {
        Workload workload = test.workload();
        if (ethernet.isPresent()) {
            return test.withWorkload(workload.withSize(ethernet.get().fit(workload.sizeBytes())));
        }
        boolean shrinks = workload.transport() == Transport.UD && sizeIsDefault && workload.sizeBytes() > pathMtuBytes;
        return shrinks ? test.withWorkload(workload.withSize(pathMtuBytes)) : test;
    }
}
