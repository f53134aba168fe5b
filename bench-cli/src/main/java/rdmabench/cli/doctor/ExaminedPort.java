package rdmabench.cli.doctor;

import java.util.List;
import rdmabench.diagnosis.PortRoles;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortScope;

/** What {@code doctor} read of one port. */
record ExaminedPort(LinkEnd end, Use use, CounterSnapshot counters) {
    /** The part that the port has in the verdict. */
    enum Use {
        ACTIVE("active"),
        /** Not active, and a finding says so. */
        DOWN("down"),
        UNUSED("unused"),
        MANAGEMENT("NVSwitch management"),
        LEFT_OUT("left out");

        final String label;

        Use(String label) {
            this.label = label;
        }

        static Use of(LinkEnd end, PortScope scope, List<Finding> findings) {
            if (!scope.allows(end)) {
                return LEFT_OUT;
            }
            if (PortRoles.isManagement(end)) {
                return MANAGEMENT;
            }
            if (end.port().isActive()) {
                return ACTIVE;
            }
            return findings.stream().anyMatch(finding -> finding.concerns(end)) ? DOWN : UNUSED;
        }
    }
}
