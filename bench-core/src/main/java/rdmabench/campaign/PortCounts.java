package rdmabench.campaign;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import rdmabench.diagnosis.Figures;
import rdmabench.diagnosis.PortRoles;
import rdmabench.model.Coverage;
import rdmabench.model.LinkEnd;

/** How many ports of each host a run tested, and how many were down or left out. */
final class PortCounts {
    private record OfHost(String host, Coverage ports) {}

    private final List<OfHost> hosts = new ArrayList<>();

    PortCounts(List<Testbed.Site> sites, Collection<Port> tested) {
        Map<Integer, Long> testedByHost =
                tested.stream().collect(Collectors.groupingBy(port -> port.host, Collectors.counting()));
        for (int index = 0; index < sites.size(); index++) {
            Testbed.Site site = sites.get(index);
            List<LinkEnd> ports = site.inventory()
                    .map(inventory -> LinkEnd.all(site.host(), inventory))
                    .orElse(List.of());
            int own = testedByHost.getOrDefault(index, 0L).intValue();
            int down = (int) ports.stream()
                    .filter(end -> !end.port().isActive() && !PortRoles.isManagement(end))
                    .count();
            if (!ports.isEmpty()) {
                hosts.add(new OfHost(site.host(), new Coverage(own, down, ports.size() - own - down)));
            }
        }
    }

    Coverage total() {
        return hosts.stream()
                .map(OfHost::ports)
                .reduce(
                        new Coverage(0, 0, 0),
                        (a, b) ->
                                new Coverage(a.tested() + b.tested(), a.down() + b.down(), a.leftOut() + b.leftOut()));
    }

    /** Such as {@code ; on each host 8 ports tested, 1 down, 1 left out}. */
    String forHeadline() {
        if (hosts.size() != 2) {
            return hosts.isEmpty() ? "" : "; " + describe(total());
        }
        return hosts.getFirst().ports().equals(hosts.getLast().ports())
                ? "; " + describe(hosts.getFirst().ports()) + " on each host"
                : hosts.stream()
                        .map(each -> "; " + describe(each.ports()) + " on " + each.host())
                        .collect(Collectors.joining());
    }

    private static String describe(Coverage ports) {
        return Figures.count(ports.tested(), "port") + " tested, " + ports.down() + " down, " + ports.leftOut()
                + " left out";
    }
}
