package rdmabench.campaign;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.TrialException;
import rdmabench.agent.protocol.AgentException;
import rdmabench.diagnosis.HostFindings;
import rdmabench.diagnosis.LinkFindings;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Hint;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortInfo;
import rdmabench.spec.LinkLayer;

/** Findings for a link that cannot be tested, and for a test that failed. */
public final class FailureDiagnosis {
    public static final String RESEAT =
            "reseat, clean or replace the cable and its transceivers, and check the switch port";

    private FailureDiagnosis() {}

    /** The mismatches between the two ends, and whether each end has the GID and the partition that the user named. */
    public static List<Finding> ofSetUp(Link link) {
        List<Finding> findings =
                new ArrayList<>(LinkFindings.between(link.a().info(), link.b().info()));
        findings.addAll(ofTrafficClass(link));
        return findings.stream().distinct().toList();
    }

    /** Only the GID and the partition. */
    public static List<Finding> ofTrafficClass(Link link) {
        List<Finding> findings = new ArrayList<>();
        for (Link.End end : link.ends()) {
            PortInfo port = end.info().port();
            OptionalInt gidIndex = link.traffic().gidIndex();
            if (port.isActive()
                    && gidIndex.isPresent()
                    && port.gid(gidIndex.getAsInt()).isEmpty()) {
                findings.add(
                        Fault.NO_GID.on(
                                end.info(),
                                "GID index " + gidIndex.getAsInt() + " is empty",
                                "these are in use: "
                                        + port.gids().stream()
                                                .map(gid ->
                                                        gid.index() + " (" + gid.address() + ", " + gid.kind() + ")")
                                                .collect(Collectors.joining(", ")),
                                "leave out --gid-index to have GIDs matched by address; rdmabench doctor --verbose lists them"));
            }
            if (port.isActive() && link.partitionIndex(end).isEmpty()) {
                findings.add(Fault.PARTITION_MISMATCH.on(
                        end.info(),
                        "the port is not in the partition that --pkey names",
                        "its P_Keys are "
                                + port.partitionKeys().stream()
                                        .map(key -> "0x" + Integer.toHexString(key.value()))
                                        .toList(),
                        "add it in the subnet manager's partitions.conf, then systemctl restart opensm"));
            }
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

static Finding ofUnusableCm(LinkEnd end, String cause) {
return Fault.CM_UNUSABLE.on(end, "RDMA CM cannot connect this port, so the link was tested with exchanged addresses", cause,
 "programs that use RDMA CM will fail here; check that rdma_ucm is loaded, that the node GUID is not zero, and that no two ports share an IP subnet"); }

    static Finding ofDroppedRetry(TrialException e) {
        return finding(
                Fault.RETRY_DROPPED,
                e,
                "slow writes could not be retried on more QPs, so the link may be faster than it reads",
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

    static Finding ofProbe(TrialException e, int sizeBytes) {
        Link link = e.link();
        String probe = sizeBytes == 0 ? "the probe" : "the " + sizeBytes + "-byte probe";
        if (e.stage() != TrialException.Stage.TRANSFER
                || e.kind() == AgentException.Kind.CORRUPT_DATA
                || sizeBytes > link.mtuBytes()) {
            return of(e, probe);
        }
        boolean ethernet = link.a().info().port().linkLayer() == LinkLayer.ETHERNET;
        String trace = "ibtracert " + link.a().info().port().lid() + " "
                + link.b().info().port().lid();
        if (sizeBytes == 1) {
            return finding(
                            Fault.PACKETS_DROPPED,
                            e,
                            "RDMA packets are dropped: " + probe + " got no answer on " + link,
                            ethernet
                                    ? "allow UDP port 4791 along the path (nft list ruleset, and the switches' ACLs), and check the VLAN"
                                    : "check that both ports are on one fabric (" + trace
                                            + "), in a partition with a full member")
                    .withHint(Hint.Option.DEV, "to leave the port out, if it leads to another network");
        }
        return finding(
                Fault.MTU_BLACK_HOLE,
                e,
                "MTU black hole: the 1-byte probe passed, and " + probe + " was lost on " + link,
                "set one MTU on both hosts and every switch between; "
                        + (ethernet
                                ? "ping -M do -s " + (sizeBytes + 32) + " "
                                        + link.b().ipAddress().orElse("PEER") + " must work"
                                : trace + " lists them"));
    }

    /** {@code test} is such as {@code the write test}. */
    public static Finding of(TrialException e, String test) {
        Link link = e.link();
        if (e.kind() == AgentException.Kind.CORRUPT_DATA) {
            return finding(
                    Fault.CORRUPT_DATA,
                    e,
                    "corrupt data: " + test + " delivered other bytes than were sent",
                    "take both ports out of service; the link's checksums did not catch this, so suspect the adapters, their slots or the memory (dmesg, ras-mc-ctl --errors)");
        }
        if (e.kind() == AgentException.Kind.UNSUPPORTED) {
            return finding(Fault.UNSUPPORTED, e, "the adapter cannot run " + test + ": " + e.reason(), "")
                    .withHint(Hint.Option.DEV, "to choose a port of another adapter");
        }
        if (e.kind() == AgentException.Kind.NO_MEMORY) {
            Optional<Finding> limit = HostFindings.of(e.end().info()).stream()
                    .filter(Fault.LOCKED_MEMORY::is)
                    .findFirst();
            if (limit.isPresent()) {
                return finding(
                                Fault.LOCKED_MEMORY,
                                e,
                                "the locked-memory limit is too low for " + test,
                                limit.get().remedy())
                        .withSeverity(Finding.Severity.FAIL);
            }
        }
        return switch (e.stage()) {
            case SET_UP ->
                finding(
                        Fault.SET_UP_FAILED,
                        e,
                        test + " failed at the set-up stage",
                        "run rdmabench doctor on that host, and see dmesg");
            case CONNECTING ->
                finding(
                                Fault.CONNECTION_FAILED,
                                e,
                                test + " failed at the connection stage, "
                                        + (link.throughCm() ? "through RDMA CM" : "with exchanged addresses") + ", on "
                                        + link,
                                link.b()
                                        .ipAddress()
                                        .map(peer -> "check the route and the neighbor: ping -I "
                                                + link.a().ipAddress().orElseThrow() + " " + peer + " must work")
                                        .orElse("check that both ports are on one network"))
                        .withHint(Hint.Option.REMOTE_DEV, "to choose the far port");
            case TRANSFER ->
                finding(Fault.TRANSFER_FAILED, e, test + " broke off on " + link, RESEAT + "; see dmesg on both hosts");
        };
    }

    private static Finding finding(Fault fault, TrialException e, String summary, String remedy) {
        return fault.on(e.end().info(), summary, String.valueOf(e.getMessage()), remedy);
    }
}
