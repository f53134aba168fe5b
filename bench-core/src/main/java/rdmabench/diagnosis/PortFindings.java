package rdmabench.diagnosis;

import java.math.BigInteger;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import rdmabench.model.AdapterInfo;
import rdmabench.model.Ceiling;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Hint;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkRate;
import rdmabench.model.PciPath;
import rdmabench.model.PortInfo;
import rdmabench.os.Affinity;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.PortAttributes;

/** What is wrong with one port, seen from its own host. */
public final class PortFindings {
    public static final String RATE_REMEDY =
            "reseat the cable or use one rated for the speed, and check the switch port's speed and splitting (mlxlink, ibportstate or ethtool)";

    private final LinkEnd end;
    private final AdapterInfo adapter;
    private final PortInfo port;
    private final List<Finding> findings = new ArrayList<>();

    private PortFindings(LinkEnd end) {
        this.end = end;
        this.adapter = end.adapter();
        this.port = end.port();
    }

    static List<Finding> of(LinkEnd end) {
        PortFindings rules = new PortFindings(end);
        if (!end.port().isActive()) {
            rules.state();
            return rules.findings;
        }
        if (end.port().linkLayer() == LinkLayer.ETHERNET && !end.adapter().iwarp()) {
            rules.roce();
        }
        rules.subnets();
        rules.bond();
        if (end.adapter().software()) {
            rules.add(
                    Fault.SOFTWARE_DEVICE,
                    "this is a software device, so its rate is shown and not judged",
                    "the host's CPUs do its work",
                    "");
        } else {
            rules.guid();
            end.port().rate().ifPresent(rules::rate);
            PcieFindings.of(end).ifPresent(rules.findings::add);
            rules.numa();
            rules.unknowns();
        }
        return rules.findings;
    }

    /** Whether an InfiniBand port has a link, and waits for a subnet manager. */
    static boolean lacksSubnetManager(PortInfo port) {
        return port.linkLayer() == LinkLayer.INFINIBAND
                && !port.isActive()
                && (port.state() != PortAttributes.State.DOWN
                        || port.physicalState().equals(Optional.of("LinkUp")));
    }

    private void add(Fault fault, String summary, String evidence, String remedy) {
        findings.add(fault.on(end, summary, evidence, remedy));
    }

    private void state() {
        String evidence = "state " + port.state() + ", physical state "
                + port.physicalState().orElse("unknown");
        if (lacksSubnetManager(port)) {
            add(
                    Fault.NO_SUBNET_MANAGER,
                    "the link is up, but no subnet manager has configured the port",
                    evidence + ", subnet manager LID  " + port.subnetManagerLid(),
                    "systemctl start opensm on one host, or turn on the switch's subnet manager; two hosts that are cabled directly need one too"
                            + (adapter.virtualFunction()
                                    ? "; a virtual function also needs GUIDs, and virt_enabled 2 in opensm.conf"
                                    : ""));
            return;
        }
        List<String> active = PortRoles.activeDataPorts(end.host(), end.inventory()).stream()
                .map(LinkEnd::portName)
                .toList();
        add(
                Fault.PORT_DOWN,
                "the port is down",
                evidence
                        + (active.isEmpty()
                                ? ""
                                : active.size() <= 2
                                        ? "; active: " + String.join(", ", active)
                                        : "; " + active.size() + " other ports are active"),
                (port.linkLayer() == LinkLayer.ETHERNET ? "ip link set " + end.interfaceName() + " up; " : "")
                        + "check the cable, the switch port, and that both ends agree on FEC and on InfiniBand or Ethernet");
    }

    private void roce() {
        String addAddress = "ip address add ADDRESS/PREFIX dev " + end.interfaceName();
        if (port.gids().isEmpty()) {
            add(Fault.NO_GID, "the port has no GID", "every slot of its GID table is empty", addAddress);
        } else if (port.gids().stream().allMatch(gid -> gid.gid().isLinkLocal())) {
            add(
                    Fault.NO_IP_ADDRESS,
                    "the port has only link-local GIDs, which cannot cross a router",
                    "its first is " + port.gids().getFirst().address(),
                    addAddress);
        }
        if (port.activeMtuBytes() < port.maxMtuBytes() && !adapter.software()) {
            Finding finding = Fault.SMALL_MTU.on(
                    end,
                    "the MTU is small, so packet headers take more of the link",
                    "the RoCE MTU is " + port.activeMtuBytes() + ", and the port can do " + port.maxMtuBytes(),
                    "ip link set " + end.interfaceName()
                            + " mtu 4200, once the peer and every switch between them allow it");
            // A larger MTU gains nothing where PCIe is the limit, and a front end usually has to keep 1500.
            boolean harmless = PortRoles.isSecondary(end)
                    || Ceilings.of(end, end)
                            .filter(ceiling -> ceiling.limit() == Ceiling.Limit.PCIE)
                            .isPresent();
            findings.add(harmless ? finding.withSeverity(Finding.Severity.INFO) : finding);
        }
    }

    private void guid() {
        if (AdapterInfo.isZeroGuid(adapter.nodeGuid()) && !adapter.isEfa()) {
            add(
                    Fault.ZERO_NODE_GUID,
                    "the node GUID is zero, so RDMA CM cannot use this device",
                    "node_guid is " + adapter.nodeGuid(),
                    "on the host of the physical function, run ip link set PF vf N node_guid GUID (on RoCE: mac ADDRESS), then rebind the virtual function's driver");
        }
    }

    private void bond() {
        double fastest = port.cableGbps().orElse(0);
        for (PortInfo.BondMember member : port.bondMembers()) {
            if (!member.up()) {
                add(
                        Fault.BOND_MEMBER_DOWN,
                        "a member of the bond is down",
                        member.name()
                                + (member.gbps().isPresent() ? " has a link, but LACP left it out" : " has no link")
                                + "; "
                                + port.bondMembers().stream()
                                        .filter(PortInfo.BondMember::up)
                                        .count() + " of " + port.bondMembers().size() + " members are up",
                        "check that member's cable and switch port, and the switch's LACP group; see /proc/net/bonding/"
                                + end.interfaceName());
            } else if (member.gbps().orElse(fastest) < fastest) {
                add(
                        Fault.RATE_BELOW_SIBLING,
                        "a member of the bond trained lower than another",
                        member.name() + " has " + Figures.gbps(member.gbps().orElseThrow()) + ", where another has "
                                + Figures.gbps(fastest),
                        RATE_REMEDY);
            }
        }
    }

    private void subnets() {
        for (PortInfo.NetInterface own : port.interfaces()) {
            end.portsOfHost().stream()
                    .filter(other -> other.port().isActive())
                    .flatMap(other -> other.port().interfaces().stream())
                    .filter(other -> own.arpIgnore().orElse(1) == 0
                            && !other.name().equals(own.name())
                            && !Collections.disjoint(subnetsOf(own), subnetsOf(other)))
                    .findFirst()
                    .ifPresent(
                            other -> add(
                                    Fault.SHARED_SUBNET,
                                    "another port can answer ARP requests for this port's address",
                                    own.name() + " and " + other.name()
                                            + " are in the same subnet, and arp_ignore is 0",
                                    "give each its own subnet, or sysctl net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2 and route by source"));
        }
    }

    /** Each IPv4 network as its leading bits. */
    private static List<String> subnetsOf(PortInfo.NetInterface owner) {
        return owner.addresses().stream()
                .filter(address -> address.matches("[\\d.]+/\\d{1,2}"))
                .map(address -> {
                    String[] parts = address.split("/", 2);
                    return new BigInteger(1, InetAddress.ofLiteral(parts[0]).getAddress())
                                    .shiftRight(Integer.SIZE - Integer.parseInt(parts[1]))
                            + "/" + parts[1];
                })
                .toList();
    }

    private void rate(LinkRate rate) {
        if (port.linkLayer() == LinkLayer.INFINIBAND && rate.lanes() == 1 && !adapter.isEfa()) {
            add(Fault.NARROW_LINK, "the link trained on one lane", "its rate is " + rate, RATE_REMEDY);
        }
        end.portsOfHost().stream()
                .filter(other -> other.port().isActive()
                        && other.port().linkLayer() == port.linkLayer()
                        && other.board().equals(end.board()))
                .filter(other -> other.port().rate().isPresent()
                        && other.port().cableGbps().orElse(0) > port.cableGbps().orElse(Double.MAX_VALUE)
                        && !PortRoles.isManagement(other))
                .findFirst()
                .ifPresent(other -> findings.add(Fault.RATE_BELOW_SIBLING
                        .on(
                                end,
                                "the link trained lower than another port of the same board",
                                rate + ", where " + other.portName() + " has "
                                        + other.port().rate().orElseThrow(),
                                RATE_REMEDY)
                        .withHint(Hint.Option.LIKE, "with a good host's file if the lower rate is intended")));
    }

    private void numa() {
        String local = adapter.localCpus().orElse("");
        String allowed = end.inventory().processors().allowed().orElse("");
        if (!local.isBlank()
                && !allowed.isBlank()
                && adapter.numaNode().isPresent()
                && !Affinity.parseList(local).intersects(Affinity.parseList(allowed))) {
            int node = adapter.numaNode().getAsInt();
            add(
                    Fault.WRONG_NUMA_NODE,
                    "this process may not run on the adapter's NUMA node",
                    "node " + node + " has CPUs " + local + ", and the process may use " + allowed,
                    "run it under numactl --cpunodebind=" + node + " --membind=" + node
                            + ", or give its container those CPUs");
        }
    }

    private void unknowns() {
        List<String> unknown = new ArrayList<>();
        if (port.rate().isEmpty()) {
            unknown.add("link rate");
        }
        if (adapter.pci().flatMap(PciPath::narrowest).isEmpty()) {
            unknown.add("PCIe link");
        }
        if (adapter.localCpus().isEmpty()) {
            unknown.add("NUMA node");
        }
        if (end.inventory().lockedMemory().isEmpty()) {
            unknown.add("locked-memory limit");
        }
        if (!unknown.isEmpty()) {
            add(
                    Fault.EVIDENCE_UNKNOWN,
                    "unknown: " + String.join(", ", unknown),
                    "/sys or /proc does not show it to this process",
                    "");
        }
    }
}
