package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortRef;
import rdmabench.model.PortScope;

/** Which of a host's own findings matter to a run that tests some of its ports. */
public final class TestedHostFindings {
    private TestedHostFindings() {}

    /**
     * A host's own findings. Warnings about an active port that is not tested are left out, and so are those about GPUs
     * unless GPU memory is tested.
     */
    public static List<Finding> of(
            String host, Inventory inventory, PortScope scope, Collection<LinkEnd> testedPorts, boolean gpu) {

        List<Finding> found = new ArrayList<>(HostFindings.of(host, inventory, scope));
        for (LinkEnd end : LinkEnd.all(host, inventory)) {
            if (end.port().isActive() && testedPorts.stream().noneMatch(end::isSamePortAs)) {
                found.removeIf(finding -> !finding.fails() && finding.concerns(end));
            }
            if (!gpu) {
                found.removeAll(GpuFindings.of(end));
            }
        }
        return found;
    }

    /** A rail's finding replaces a host's own finding about the same fault. */
    public static List<Finding> notReplacedBy(List<Finding> ofRails, List<Finding> own) {
        Set<PortRef> dead = placesOf(ofRails, Fault::preventsTraffic);
        Set<PortRef> slower = placesOf(ofRails, Fault.RATE_BELOW_PEER::is);
        return own.stream()
                .filter(finding -> !(Fault.preventsTraffic(finding) && dead.contains(finding.ref())))
                .filter(finding -> !(Fault.RATE_BELOW_SIBLING.is(finding) && slower.contains(finding.ref())))
                .toList();
    }

    private static Set<PortRef> placesOf(List<Finding> findings, Predicate<Finding> kind) {
        return findings.stream().filter(kind).map(Finding::ref).collect(Collectors.toSet());
    }
}
