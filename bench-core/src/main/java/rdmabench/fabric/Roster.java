package rdmabench.fabric;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.agent.client.Link;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.FailureDiagnosis;
import rdmabench.campaign.Port;
import rdmabench.campaign.Testbed;
import rdmabench.diagnosis.HostFindings;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.verbs.PortAttributes;

/** The ports that can be tested, and what the inventories show to be wrong. */
final class Roster {
    /** Each has at least two ports. */
    final Map<String, List<Port>> rails = new LinkedHashMap<>();

    final List<Finding> findings = new ArrayList<>();

    /** Hosts that an earlier name already reached. */
    final Set<String> aliases = new HashSet<>();

    Roster(List<Testbed.Site> sites, Testbed testbed, FabricSpec spec) {
        Map<List<String>, String> owners = new HashMap<>();
        List<Testbed.Site> distinct =
                sites.stream().filter(site -> isNew(site, owners)).toList();
        for (Testbed.Site site : distinct) {
            if (site.inventory().isPresent() && site.ports().stream().noneMatch(spec::wants)) {
                findings.addAll(
                        site.ports().isEmpty()
                                ? HostFindings.of(site.host(), site.inventory().get())
                                : List.of(Fault.MISSING_PORT.on(
                                        site.host(),
                                        Optional.empty(),
                                        "it has none of the ports that -d names",
                                        "it offers "
                                                + site.ports().stream()
                                                        .map(LinkEnd::portName)
                                                        .toList(),
                                        "run rdmabench doctor there")));
            }
        }
        Rails.of(distinct, spec, findings).forEach((name, ports) -> admit(name, ports, testbed, spec));
    }

    private boolean isNew(Testbed.Site site, Map<List<String>, String> owners) {
        Function<LinkEnd, List<String>> identity =
                end -> List.of(end.inventory().hostname(), end.adapter().nodeGuid(), end.portName());
        Optional<String> owner = site.ports().stream()
                .map(identity)
                .map(owners::get)
                .filter(Objects::nonNull)
                .findFirst();
        if (owner.isPresent()) {
            aliases.add(site.host());
            findings.add(Fault.NOT_TESTED.on(
                    site.host(),
                    Optional.empty(),
                    "it is another name for " + owner.get(),
                    "both have one host name and the same adapters",
                    "remove it from the list, or correct its address"));
        } else {
            site.ports().forEach(end -> owners.put(identity.apply(end), site.host()));
        }
        return owner.isEmpty();
    }

    private void admit(String name, List<Port> ports, Testbed testbed, FabricSpec spec) {
        if (spec.ports().isEmpty()
                && ports.stream().allMatch(port -> port.end().port().state() == PortAttributes.State.DOWN)) {
            findings.add(Fault.NOT_TESTED.on(
                    Blame.FABRIC,
                    Optional.empty(),
                    "rail " + name + " is down on every host, and was taken to be unused",
                    "",
                    "if it is cabled, check its switches; naming it with -d makes this a failure"));
            return;
        }
        List<Port> usable = new ArrayList<>();
        for (Port port : ports) {
            Link loop = testbed.link(new DirectedPair(port, port));
            List<Finding> own = Stream.concat(
                            HostFindings.of(loop.a().info()).stream(), FailureDiagnosis.ofTrafficClass(loop).stream())
                    .distinct()
                    .toList();
            findings.addAll(own);
            if (own.stream().noneMatch(finding -> finding.fails() && !Fault.isTrainedLow(finding))) {
                usable.add(port);
            }
        }
        List<Finding> odd = RailOutliers.of(usable);
        Set<String> slower = odd.stream()
                .filter(Fault.RATE_BELOW_PEER::is)
                .map(Finding::place)
                .collect(Collectors.toSet());
        findings.removeIf(finding -> Fault.RATE_BELOW_SIBLING.is(finding) && slower.contains(finding.place()));
        findings.addAll(odd);
        if (usable.size() > 1) {
            rails.put(name, usable);
        } else {
            usable.forEach(port -> findings.add(
                    Fault.NOT_TESTED.on(port.end(), "no other host has a working port on its rail", "", "")));
        }
    }
}
