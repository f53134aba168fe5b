package rdmabench.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Set;
import org.junit.jupiter.api.Test;
import rdmabench.model.Fault;
import rdmabench.model.Finding;

/** The commands only show findings. bench-core's {@code PackageOrderTest} cannot see this module. */
class DiagnosisBoundaryTest {
    private static final Set<String> MAKE_A_FINDING = Set.of(
            Fault.class.getName() + ".on",
            Finding.class.getName() + ".<init>",
            Finding.class.getName() + ".withSeverity");

    @Test
    void noCommandCreatesOrRegradesAFinding() {
        noClasses()
                .should()
                .accessTargetWhere(describe(
                        "create or regrade a finding",
                        access ->
                                MAKE_A_FINDING.contains(access.getTargetOwner().getName() + "." + access.getName())))
                .check(new ClassFileImporter()
                        .importUrl(
                                Main.class.getProtectionDomain().getCodeSource().getLocation()));
    }
}
