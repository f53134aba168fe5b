package rdmabench.diagnosis;

import java.math.BigInteger;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import rdmabench.model.AdapterInfo;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkRate;
import rdmabench.model.PciPath;
import rdmabench.model.PciSpeed;
import rdmabench.model.PortInfo;
import rdmabench.os.Affinity;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.PortAttributes;

/** What is wrong with one port, seen from its own host. */
public final class PortFindings {
    public static final String RATE_REMEDY =
            "reseat the cable or use one rated for the speed, and check the switch port's speed and splitting (mlxlink, ibportstate or ethtool); if the rate is intended, state it with --expect-gbps";
    private static final String SLOT_REMEDY =
            "reseat the card or move it to a faster slot, and check lane splitting in the firmware set-up; see lspci -vv -s ";
    private static final double LEAST_PCIE_SHARE = 0.8;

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
        PortFindings judge = new PortFindings(end);
        if (!end.port().isActive()) {
            judge.state();
            return judge.findings;
        }
        if (end.port().linkLayer() == LinkLayer.ETHERNET && !end.adapter().iwarp()) {
            judge.roce();
        }
        judge.subnets();
        if (end.adapter().software()) {
            judge.add(
                    Fault.SOFTWARE_DEVICE,
                    "this is a software device, so its rate is shown and not judged",
                    "the host's processors do its work",
                    "");
        } else {
            end.port().rate().ifPresent(judge::rate);
            end.adapter().pci().ifPresent(judge::pcie);
            judge.numa();
            judge.unknowns();
        }
        return judge.findings;
    }

    private void add(Fault fault, String summary, String evidence, String remedy) {
        findings.add(fault.on(end, summary, evidence, remedy));
    }

    private void state() {
        String evidence = "state " + port.state() + ", physical state "
                + port.physicalState().orElse("unknown");
        boolean trained = port.state() != PortAttributes.State.DOWN
                || port.physicalState().equals(Optional.of("LinkUp"));
        if (port.linkLayer() == LinkLayer.INFINIBAND && trained) {
            add(
                    Fault.NO_SUBNET_MANAGER,
                    "the link is up, but no subnet manager has configured the port",
                    evidence + ", manager's LID " + port.subnetManagerLid(),
                    "systemctl start opensm on one host, or turn the switch's manager on; two hosts back to back need one too"
                            + (adapter.virtualFunction()
                                    ? "; a virtual function also needs GUIDs, and virt_enabled 2 in opensm.conf"
                                    : ""));
            return;
        }
        List<String> active = LinkEnd.all(end.host(), end.inventory()).stream()
                .filter(other -> other.port().isActive())
                .map(LinkEnd::portName)
                .toList();
        add(
                Fault.PORT_DOWN,
                "the port is down",
                evidence + (active.isEmpty() ? "" : "; these are active: " + String.join(", ", active)),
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
                    "the port has only link-local GIDs, which cross no router",
                    "its first is " + port.gids().getFirst().address(),
                    addAddress);
        }
        if (port.activeMtuBytes() < port.maxMtuBytes() && !adapter.software()) {
            add(
                    Fault.SMALL_MTU,
                    "a small MTU leaves less of the wire for payload",
                    "the RoCE MTU is " + port.activeMtuBytes() + ", and the port can do " + port.maxMtuBytes(),
                    "ip link set " + end.interfaceName()
                            + " mtu 4200, once the peer and every switch between allow it");
        }
    }

    private void subnets() {
        for (PortInfo.NetInterface own : port.interfaces()) {
            LinkEnd.all(end.host(), end.inventory()).stream()
                    .filter(other -> other.port().isActive())
                    .flatMap(other -> other.port().interfaces().stream())
                    .filter(other -> own.arpIgnore().orElse(1) == 0
                            && !other.name().equals(own.name())
                            && !Collections.disjoint(subnetsOf(own), subnetsOf(other)))
                    .findFirst()
                    .ifPresent(
                            other -> add(
                                    Fault.SHARED_SUBNET,
                                    "another port can answer for this one's address",
                                    own.name() + " and " + other.name() + " are in one subnet, and arp_ignore is 0",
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
        if (port.linkLayer() == LinkLayer.INFINIBAND && rate.lanes() == 1) {
            add(Fault.NARROW_LINK, "the link trained on one lane", "its rate is " + rate, RATE_REMEDY);
        }
        LinkEnd.all(end.host(), end.inventory()).stream()
                .filter(other -> other.port().isActive()
                        && other.port().linkLayer() == port.linkLayer()
                        && other.adapter().vendorId() == adapter.vendorId()
                        && other.adapter().partId() == adapter.partId())
                .filter(other -> other.port()
                        .rate()
                        .filter(theirs -> theirs.dataGbps() > rate.dataGbps())
                        .isPresent())
                .findFirst()
                .ifPresent(other -> add(
                        Fault.RATE_BELOW_SIBLING,
                        "the link trained lower than another port of the same model",
                        rate + ", where " + other.portName() + " has "
                                + other.port().rate().orElseThrow(),
                        RATE_REMEDY));
    }

    private void pcie(PciPath path) {
        if (path.links().isEmpty()) {
            return;
        }
        PciPath.Hop narrowest = path.narrowest().orElseThrow();
        PciSpeed capable = path.links().getFirst().best();
        double wire = Ceilings.wireGbps(end).orElse(0.0);
        String evidence = String.format(
                Locale.ROOT,
                "%s runs at %s, about %.0f Gb/s; the card can do %s",
                narrowest.address(),
                narrowest.current(),
                narrowest.current().payloadGbps(),
                capable);
        if (narrowest.current().payloadGbps() < LEAST_PCIE_SHARE * wire) {
            add(
                    Fault.PCIE_LIMITS_LINK,
                    "PCIe cannot fill the link",
                    evidence + String.format(Locale.ROOT, ", and the wire %.0f Gb/s", wire),
                    narrowest.current().rawGbps() < capable.rawGbps()
                            ? SLOT_REMEDY + narrowest.address()
                            : "this card can do no more; state the rate that you accept with --expect-gbps");
        } else if (narrowest.current().rawGbps() < capable.rawGbps()) {
            add(
                    Fault.PCIE_DOWNGRADED,
                    "the PCIe path is slower than the card",
                    evidence,
                    SLOT_REMEDY + narrowest.address());
        }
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
                    "node " + node + " has processors " + local + ", and the process may use " + allowed,
                    "run it under numactl --cpunodebind=" + node + " --membind=" + node
                            + ", or give its container those processors");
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
