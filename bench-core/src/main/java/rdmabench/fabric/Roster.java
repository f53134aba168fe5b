package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.Port;
import rdmabench.campaign.Testbed;
import rdmabench.diagnosis.CoverageFindings;
import rdmabench.diagnosis.FailureDiagnosis;
import rdmabench.diagnosis.HostFindings;
import rdmabench.diagnosis.LikeFindings;
import rdmabench.diagnosis.Networks;
import rdmabench.diagnosis.PortRoles;
import rdmabench.diagnosis.RailOutliers;
import rdmabench.diagnosis.TestedHostFindings;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.spec.MemorySpec;

/** The rails that a fabric test loads, and what the hosts' inventories show to be wrong. */
final class Roster {
    /** Each has at least two ports. */
    final Map<String, List<Port>> rails = new LinkedHashMap<>();

    final List<Finding> findings = new ArrayList<>();

    /** Hosts that an earlier name already reached. */
    final Set<String> aliases = new HashSet<>();

    private final Testbed testbed;
    private final FabricSpec spec;
    private final Map<Integer, Long> workingPortsByHost;

    Roster(List<Testbed.Site> sites, Testbed testbed, FabricSpec spec) {
        this.testbed = testbed;
        this.spec = spec;
        Map<Object, String> owners = new HashMap<>();
        List<Testbed.Site> distinct = sites.stream()
                .map(site -> isNew(site, owners) ? site : new Testbed.Site(site.host(), Optional.empty(), List.of()))
                .toList();
        Rails matched = Rails.of(distinct, spec.scope());
        Map<String, List<Port>> working = new LinkedHashMap<>(matched.ports);
        working.replaceAll((_, ports) -> ports.stream()
                .filter(port -> PortRoles.canCarryTraffic(port.end()))
                .toList());
        workingPortsByHost = working.values().stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(port -> port.host, Collectors.counting()));

        List<Finding> ofRails = new ArrayList<>();
        Networks networks = probeSecondaryNetworks(working.values());
        working.forEach((name, ports) -> {
            if (ports.stream().anyMatch(port -> mustPass(port, networks))) {
                ofRails.addAll(admit(name, ports, requireNonNull(matched.ports.get(name))));
                ofRails.addAll(matched.missing.getOrDefault(name, List.of()));
            } else {
                ports.forEach(port -> ofRails.add(CoverageFindings.networkWithoutRdma(
                        port.end(), "no port of rail " + name + " passed a probe")));
            }
        });
        examineHosts(distinct, ofRails);
        findings.addAll(ofRails);
    }

    private boolean isNew(Testbed.Site site, Map<Object, String> owners) {
        Optional<String> owner = site.ports().stream()
                .map(LinkEnd::identity)
                .map(owners::get)
                .filter(Objects::nonNull)
                .findFirst();
        if (owner.isPresent()) {
            aliases.add(site.host());
            findings.add(CoverageFindings.alias(site.host(), owner.get()));
        } else {
            site.ports().forEach(end -> owners.put(end.identity(), site.host()));
        }
        return owner.isEmpty();
    }

    private boolean mustPass(Port port, Networks networks) {
        return networks.mustPass(port.end())
                || spec.scope().names(port.end())
                || LikeFindings.expects(spec.scope(), port.end());
    }

    /** Tries every port of each slower network, with two partners if need be, until one port of that network works. */
    private Networks probeSecondaryNetworks(Collection<List<Port>> working) {
        Networks networks = new Networks(working.stream()
                .filter(ports -> ports.size() > 1)
                .flatMap(List::stream)
                .map(Port::end)
                .toList());
        for (int round = 0; round < Schedule.PARTNERS; round++) {
            List<List<Port>> open = working.stream()
                    .filter(ports -> ports.size() > 1 && ports.stream().noneMatch(port -> mustPass(port, networks)))
                    .toList();
            if (open.isEmpty() || round >= new Schedule(open).rounds(FabricSpec.Layout.QUICK)) {
                break;
            }
            for (List<DirectedPair> batch :
                    Schedule.batches(new Schedule(open).round(FabricSpec.Layout.QUICK, round), spec.parallel())) {
                testbed.write(batch, Testbed.Load.PROBE, MemorySpec.DEFAULT.location()).stream()
                        .filter(reading -> reading.failure()
                                .filter(FailureDiagnosis::showsNoPath)
                                .isEmpty())
                        .forEach(reading ->
                                networks.noteWorking(reading.pair().from().end()));
            }
        }
        return networks;
    }

    /** Returns the findings that only the rail's other hosts can show. */
    private List<Finding> admit(String name, List<Port> working, List<Port> all) {
        List<Finding> found = new ArrayList<>();
        for (Port port : all) {
            if (!PortRoles.canCarryTraffic(port.end()) && isInUse(working, all.size(), port)) {
                found.addAll(HostFindings.ofPort(port.end()));
            }
        }
        List<Port> usable = new ArrayList<>();
        for (Port port : working) {
            List<Finding> unfit = FailureDiagnosis.ofTrafficClass(port.end(), spec.traffic());
            found.addAll(unfit);
            if (unfit.isEmpty()) {
                usable.add(port);
            }
        }
        found.addAll(RailOutliers.of(usable.stream().map(Port::end).toList()));
        if (usable.size() > 1) {
            rails.put(name, usable);
        } else {
            usable.forEach(port -> found.add(CoverageFindings.noPartner(port.end(), Optional.empty(), false)));
        }
        return found;
    }

    /** Whether the other hosts show that a dead port should work. One host with a spare cable does not. */
    private boolean isInUse(List<Port> working, int hosts, Port dead) {
        return working.size() > 1
                || (hosts == 2
                        && Networks.hasLostPorts(
                                workingPortsByHost.getOrDefault(dead.host, 0L),
                                workingPortsByHost.getOrDefault(working.getFirst().host, 0L)));
    }

    private void examineHosts(List<Testbed.Site> sites, List<Finding> ofRails) {
        Map<String, List<LinkEnd>> tested = rails.values().stream()
                .flatMap(List::stream)
                .map(Port::end)
                .collect(Collectors.groupingBy(LinkEnd::host));
        List<Finding> own = sites.stream()
                .filter(site -> site.inventory().isPresent())
                .flatMap(site -> TestedHostFindings.of(
                        site.host(),
                        site.inventory().orElseThrow(),
                        site.narrow(spec.scope()),
                        tested.getOrDefault(site.host(), List.of()),
                        spec.gpu().isPresent())
                        .stream())
                .toList();
        findings.addAll(TestedHostFindings.notReplacedBy(ofRails, own));
    }
}
