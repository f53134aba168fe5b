package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Hint;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortInfo;
import rdmabench.model.TestFailure;
import rdmabench.model.TrafficClass;
import rdmabench.spec.LinkLayer;

/** Findings for a link that cannot be tested, and for a test that failed. */
public final class FailureDiagnosis {
    public static final String RESEAT =
            "reseat, clean or replace the cable and its transceivers, and check the switch port";

    private FailureDiagnosis() {}

    /** The first mismatch that leaves two ports unable to talk, in the traffic class that the user named. */
    public static Optional<Finding> ofSetUp(LinkEnd a, LinkEnd b, TrafficClass traffic) {
        return Stream.of(LinkFindings.between(a, b), ofTrafficClass(a, traffic), ofTrafficClass(b, traffic))
                .flatMap(List::stream)
                .filter(Fault::preventsTraffic)
                .findFirst();
    }

    /** Whether the port lacks the GID or the partition that the user named. */
    public static List<Finding> ofTrafficClass(LinkEnd end, TrafficClass traffic) {
        List<Finding> findings = new ArrayList<>();
        PortInfo port = end.port();
        OptionalInt gidIndex = traffic.gidIndex();
        if (port.isActive()
                && gidIndex.isPresent()
                && port.gid(gidIndex.getAsInt()).isEmpty()) {
            findings.add(
                    Fault.NO_GID.on(
                            end,
                            "GID index " + gidIndex.getAsInt() + " is empty",
                            "these are in use: "
                                    + port.gids().stream()
                                            .map(gid -> gid.index() + " (" + gid.address() + ", " + gid.kind() + ")")
                                            .collect(Collectors.joining(", ")),
                            "leave out --gid-index, so that GIDs are matched by address; rdmabench doctor --verbose lists them"));
        }
        if (port.isActive() && traffic.partitionIndex(port).isEmpty()) {
            findings.add(Fault.PARTITION_MISMATCH.on(
                    end,
                    "the port is not in the partition that --pkey names",
                    "its P_Keys are "
                            + port.partitionKeys().stream()
                                    .map(key -> "0x" + Integer.toHexString(key.value()))
                                    .toList(),
                    "add it in the subnet manager's partitions.conf, then systemctl restart opensm"));
        }
        return findings;
    }

    /** For a low figure that is kept, although this end's CPUs were busy. */
    public static Finding ofStarved(LinkEnd end) {
        return busyCpu(end, "other work kept the test from its CPU, so a low figure may not be the link's fault");
    }

    /** For a figure that is discarded. {@code figure} is such as {@code write latency}. */
    public static Finding ofSpoiledFigure(LinkEnd end, String figure) {
        return busyCpu(end, figure + ": not measured, because the test's thread had to wait for a CPU");
    }

    private static Finding busyCpu(LinkEnd end, String summary) {
        return Fault.BUSY_PROCESSOR.on(
                end,
                summary,
                "the polling thread spent much of each run waiting to be scheduled",
                "give each end a CPU of its own: stop other work (top shows it), or allow more CPUs (taskset), and run again");
    }

    public static Finding ofUnusableCm(LinkEnd end, String cause) {
        return Fault.CM_UNUSABLE.on(
                end,
                "RDMA CM cannot connect this port, so the link was tested with exchanged addresses",
                cause,
                "programs that use RDMA CM will fail here; check that rdma_ucm is loaded, that the node GUID is not zero, and that no two ports share an IP subnet");
    }

    public static Finding ofDroppedRetry(TestFailure failure) {
        return finding(
                Fault.RETRY_DROPPED,
                failure,
                "slow writes could not be retried on more QPs, so the link may be faster than measured",
                "raise the locked-memory limit (ulimit -l), and run again");
    }

    /** Whether a probe's failure leaves open that the two ports are not connected at all. */
    public static boolean showsNoPath(Finding failure) {
        return Fault.preventsTraffic(failure)
                || Fault.isAny(
                        failure,
                        Fault.PACKETS_DROPPED,
                        Fault.CONNECTION_FAILED,
                        Fault.SET_UP_FAILED,
                        Fault.UNSUPPORTED);
    }

    public static Finding ofProbe(TestFailure failure, int sizeBytes) {
        TestFailure.Connection link = failure.connection();
        String probe = sizeBytes == 0 ? "the probe" : "the " + sizeBytes + "-byte probe";
        if (failure.stage() != TestFailure.Stage.TRANSFER
                || failure.cause() == TestFailure.Cause.CORRUPT_DATA
                || sizeBytes > link.mtuBytes()) {
            return of(failure, probe);
        }
        boolean ethernet = link.from().port().linkLayer() == LinkLayer.ETHERNET;
        String trace =
                "ibtracert " + link.from().port().lid() + " " + link.to().port().lid();
        if (sizeBytes == 1) {
            return finding(
                            Fault.PACKETS_DROPPED,
                            failure,
                            "RDMA packets are dropped: " + probe + " got no answer on " + link,
                            ethernet
                                    ? "allow UDP port 4791 along the path (nft list ruleset, and the switches' ACLs), and check the VLAN"
                                    : "check that both ports are on the same fabric (" + trace
                                            + "), in a partition with a full member")
                    .withHint(Hint.Option.DEV, "to leave the port out, if it leads to another network");
        }
        return finding(
                Fault.MTU_BLACK_HOLE,
                failure,
                "MTU black hole: the 1-byte probe passed, and " + probe + " was lost on " + link,
                "set the same MTU on both hosts and on every switch between them; "
                        + (ethernet
                                ? "ping -M do -s " + (sizeBytes + 32) + " "
                                        + link.toAddress().orElse("PEER") + " must work"
                                : trace + " lists them"));
    }

    /** {@code test} is such as {@code the write test}. */
    public static Finding of(TestFailure failure, String test) {
        TestFailure.Connection link = failure.connection();
        if (failure.cause() == TestFailure.Cause.CORRUPT_DATA) {
            return finding(
                    Fault.CORRUPT_DATA,
                    failure,
                    "corrupt data: " + test + " delivered bytes that differ from those sent",
                    "take both ports out of service; the link's checksums did not catch this, so suspect the adapters, their slots or the memory (dmesg, ras-mc-ctl --errors)");
        }
        if (failure.cause() == TestFailure.Cause.UNSUPPORTED) {
            return finding(Fault.UNSUPPORTED, failure, "the adapter cannot run " + test + ": " + failure.reason(), "")
                    .withHint(Hint.Option.DEV, "to choose a port of another adapter");
        }
        if (failure.cause() == TestFailure.Cause.NO_MEMORY) {
            Optional<Finding> limit = HostFindings.of(failure.end()).stream()
                    .filter(Fault.LOCKED_MEMORY::is)
                    .findFirst();
            if (limit.isPresent()) {
                return finding(
                                Fault.LOCKED_MEMORY,
                                failure,
                                "the locked-memory limit is too low for " + test,
                                limit.get().remedy())
                        .withSeverity(Finding.Severity.FAIL);
            }
        }
        return switch (failure.stage()) {
            case SET_UP ->
                finding(
                        Fault.SET_UP_FAILED,
                        failure,
                        test + " failed at the set-up stage",
                        "run rdmabench doctor on that host, and see dmesg");
            case CONNECTING ->
                finding(
                                Fault.CONNECTION_FAILED,
                                failure,
                                test + " failed at the connection stage, "
                                        + (link.throughCm() ? "through RDMA CM" : "with exchanged addresses") + ", on "
                                        + link,
                                link.toAddress()
                                        .map(peer -> "check the route and the neighbor: ping -I "
                                                + link.fromAddress().orElseThrow() + " " + peer + " must work")
                                        .orElse("check that both ports are on the same network"))
                        .withHint(Hint.Option.REMOTE_DEV, "to choose the far port");
            case TRANSFER ->
                finding(
                        Fault.TRANSFER_FAILED,
                        failure,
                        test + " failed midway on " + link,
                        RESEAT + "; see dmesg on both hosts");
        };
    }

    private static Finding finding(Fault fault, TestFailure failure, String summary, String remedy) {
        return fault.on(failure.end(), summary, failure.message(), remedy);
    }
}
