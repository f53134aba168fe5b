package rdmabench.diagnosis;

import java.util.List;
import java.util.Optional;
import rdmabench.model.Board;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Hint;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortRef;

/** Findings about ports and hosts that a run could not pair or test as expected. */
public final class CoverageFindings {
    private CoverageFindings() {}

    /** For a port that reaches nothing, on a network that does not have to pass. */
    public static Finding networkWithoutRdma(LinkEnd end, String evidence) {
        return Fault.NOT_TESTED
                .on(
                        end,
                        "not tested: no RDMA packet gets through on this port's network",
                        evidence,
                        "no fix is needed if this is a front end or another network that carries no RDMA")
                .withHint(Hint.Option.DEV, "to name the ports that must pass");
    }

    /** A port that the user {@code wanted} tested keeps the run from passing. */
    public static Finding noPartner(LinkEnd end, Optional<Finding> lastProbe, boolean wanted) {
        return (wanted ? Fault.NOT_PROVED : Fault.NOT_TESTED)
                .on(
                        end,
                        "not tested: the port has no partner",
                        lastProbe.map(Finding::summary).orElse("no other working port is on its network"),
                        "test it against a host that is on its network");
    }

    public static Finding onlyAgainstItself(LinkEnd end) {
        return Fault.NOT_TESTED.on(
                end,
                "its cable was not tested: the port reaches no other port of this host, so it was tested against itself",
                "",
                "to test the cable, run against another host");
    }

    public static Finding crossed(LinkEnd end, LinkEnd twin) {
        return Fault.CROSSED_RAILS.on(
                end,
                "the port does not reach the port of the same name on the other host, but it reaches another",
                PortRef.path(end, twin) + " gets no answer",
                "if your software pairs ports by name, swap the cables, or fix the routes between the two ports");
    }

    public static Finding fewerPorts(String host, long ports, String peer, long peerPorts, Board board) {
        return missing(
                host,
                "the host has fewer ports than its peer",
                "it has " + ports + " ports of board " + board + ", and " + peer + " has " + peerPorts);
    }

    /** {@code usual} are the ports of the commonest kind of host, and {@code rail} is one of them. */
    public static Finding noPortOnRail(List<LinkEnd> own, LinkEnd rail, List<LinkEnd> usual) {
        return missing(
                own.getFirst().host(),
                "it has no port on rail " + rail.portName(),
                "it has " + own.stream().map(LinkEnd::portName).toList() + ", and " + rail.host() + " has "
                        + usual.stream().map(LinkEnd::portName).toList());
    }

    private static Finding missing(String host, String summary, String evidence) {
        return Fault.MISSING_PORT
                .on(host, Optional.empty(), summary, evidence, "look for the card with lspci and dmesg, and reseat it")
                .withHint(Hint.Option.DEV, "to name the ports to test, if the hosts differ by design");
    }

    public static Finding alias(String host, String firstName) {
        return Fault.NOT_TESTED.on(
                host,
                Optional.empty(),
                "it is another name for " + firstName,
                "both have the same host name and the same adapters",
                "remove it from the list, or correct its address");
    }

    public static Finding hostLost(String host, boolean wasReached, String cause) {
        return Fault.HOST_LOST.on(
                host,
                Optional.empty(),
                wasReached ? "the host dropped out of the test" : "the host could not be reached",
                cause,
                "check that it is up and that rdmabench starts there, then run again; a slow login needs a longer --timeout");
    }
}
