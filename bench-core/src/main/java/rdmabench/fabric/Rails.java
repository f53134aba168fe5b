package rdmabench.fabric;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import rdmabench.campaign.Port;
import rdmabench.campaign.Testbed;
import rdmabench.diagnosis.CoverageFindings;
import rdmabench.diagnosis.HostFindings;
import rdmabench.diagnosis.RailOutliers;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.PciPath;
import rdmabench.model.PortScope;

/** Matches the hosts' ports into rails: the ports that sit in the same place on every host. */
final class Rails {
    /**
     * A missing adapter renumbers those after it, so the PCI address is more reliable than the name. The last rule
     * matches by order.
     */
    private static final List<BiPredicate<LinkEnd, LinkEnd>> MATCHING_RULES = List.of(
            (a, b) -> a.board().equals(b.board()) && haveOneSlot(a, b),
            LinkEnd::isTwinOf,
            (a, b) -> a.board().equals(b.board()) && haveOneLayer(a, b),
            (a, b) -> haveOneSlot(a, b) && haveOneLayer(a, b),
            (a, b) -> a.portName().equals(b.portName()) && haveOneLayer(a, b),
            Rails::haveOneLayer);

    /** Each rail's ports, in the order of the hosts, whatever their state. */
    final Map<String, List<Port>> ports = new LinkedHashMap<>();

    /** For each rail, a finding about each host that has no port on it. */
    final Map<String, List<Finding>> missing = new HashMap<>();

    private Rails() {}

    static Rails of(List<Testbed.Site> sites, PortScope scope) {
        List<List<LinkEnd>> wanted = sites.stream()
                .map(site -> site.ports().stream()
                        .filter(end -> HostFindings.isJudged(end, scope))
                        .sorted(Comparator.comparing(Rails::slot))
                        .toList())
                .toList();
        List<List<LinkEnd>> present =
                wanted.stream().filter(ends -> !ends.isEmpty()).toList();
        Rails matched = new Rails();
        if (!present.isEmpty()) {
            List<LinkEnd> usual = RailOutliers.commonest(
                    present,
                    ends -> ends.stream().map(LinkEnd::portName).toList(),
                    Comparator.comparingInt(List::size));
            usual.forEach(end -> matched.ports.put(end.portName(), new ArrayList<>()));
            for (int host = 0; host < sites.size(); host++) {
                matched.place(host, wanted.get(host), usual);
            }
        }
        return matched;
    }

    private static boolean haveOneSlot(LinkEnd a, LinkEnd b) {
        return a.adapter().pci().isPresent()
                && slot(a).equals(slot(b))
                && a.port().number() == b.port().number();
    }

    private static boolean haveOneLayer(LinkEnd a, LinkEnd b) {
        return a.port().linkLayer() == b.port().linkLayer();
    }

    private static String slot(LinkEnd end) {
        return end.adapter().pci().map(PciPath::address).orElse("");
    }

    private void place(int host, List<LinkEnd> own, List<LinkEnd> usual) {
        List<LinkEnd> unplaced = new ArrayList<>(own);
        List<LinkEnd> vacant = new ArrayList<>(usual);
        for (BiPredicate<LinkEnd, LinkEnd> alike : MATCHING_RULES) {
            for (Iterator<LinkEnd> models = vacant.iterator(); models.hasNext(); ) {
                LinkEnd model = models.next();
                IntStream.range(0, unplaced.size())
                        .filter(index -> alike.test(unplaced.get(index), model))
                        .findFirst()
                        .ifPresent(index -> {
                            add(host, model.portName(), unplaced.remove(index));
                            models.remove();
                        });
            }
        }
        unplaced.forEach(end -> add(host, end.portName() + " (extra)", end));
        if (!own.isEmpty()) {
            vacant.stream()
                    .filter(model -> model.port().isActive())
                    .forEach(model -> missing.computeIfAbsent(model.portName(), _ -> new ArrayList<>())
                            .add(CoverageFindings.noPortOnRail(own, model, usual)));
        }
    }

    private void add(int host, String rail, LinkEnd end) {
        ports.computeIfAbsent(rail, _ -> new ArrayList<>()).add(new Port(host, rail, end));
    }
}
