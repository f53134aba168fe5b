package rdmabench.ethernet;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import rdmabench.spec.Gid;
import rdmabench.spec.Role;
import rdmabench.verbs.FlowRule;

/** The flow rules that bring the peer's frames to this end. */
public final class Steering {
    private Steering() {}

    /** As in perftest, only a server's rules look at the IP addresses. */
    public static List<FlowRule.Match> matches(EthernetSpec spec) {
        FrameFormat format = spec.format();
        Station local = format.local();
        Station remote = format.remote();
        List<FlowRule.Match> matches = new ArrayList<>();
        // A sniffer has every frame already, and a rule beside it would bring each a second time.
        boolean steered = spec.reception() == EthernetSpec.Reception.STEERED
                || spec.reception() == EthernetSpec.Reception.PROMISCUOUS;
        for (int flow = 0; steered && flow < spec.flows(); flow++) {
            FlowRule.Ip ip = spec.role() == Role.RESPONDER
                    ? new FlowRule.Ip(
                            format.isIpv6(),
                            Optional.of(remote.ip()),
                            Optional.of(local.ip()),
                            format.trafficClass(),
                            format.flowLabel(flow))
                    : new FlowRule.Ip(
                            format.isIpv6(),
                            Optional.empty(),
                            Optional.empty(),
                            OptionalInt.empty(),
                            OptionalInt.empty());
            FlowRule.Ports ports = new FlowRule.Ports(
                    format.protocol() == FrameFormat.Protocol.TCP, remote.port() + flow, local.port() + flow);
            matches.add(new FlowRule.Match(
                    local.mac().bits(),
                    format.etherType(),
                    format.hasIp() ? Optional.of(ip) : Optional.empty(),
                    format.protocol().hasPorts() ? Optional.of(ports) : Optional.empty()));
        }
        return matches;
    }

    public static List<FlowRule> rules(EthernetSpec spec) {
        List<FlowRule> rules = new ArrayList<>();
        if (spec.reception().takesOtherTraffic()) {
            rules.add(
                    spec.reception() == EthernetSpec.Reception.SNIFFER
                            ? FlowRule.CatchAll.SNIFFER
                            : FlowRule.CatchAll.UNCLAIMED);
        }
        rules.addAll(matches(spec));
        return rules;
    }

    /** A raw queue pair joins a group by a GID that ends in the group's MAC address. */
    public static Optional<Gid> group(EthernetSpec spec) {
        return spec.reception() == EthernetSpec.Reception.MULTICAST
                ? Optional.of(new Gid(
                        0, MacAddress.ofGroup(spec.format().local().ip()).bits()))
                : Optional.empty();
    }
}
